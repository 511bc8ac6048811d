"""Commands that anyone can repeat. docs/figures.md explains them, and gives the figures."""
