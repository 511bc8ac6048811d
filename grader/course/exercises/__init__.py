"""A module per exercise, each of which defines `EXERCISE`."""
