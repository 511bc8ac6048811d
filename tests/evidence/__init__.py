"""Commands that anyone can repeat. docs/figures.md holds what they last printed."""
