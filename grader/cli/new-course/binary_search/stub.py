"""Binary search.

`items` is a list of whole numbers in ascending order. It may be empty, and may hold a number more
than once. The grader counts every comparison that you make with one of its items.
"""


def find(items, target):
    """Return an index at which `items` holds `target`, or None if there is none.

    If it is there more than once, any of its indexes will do.
    """
    raise NotImplementedError


def count_below(items, target):
    """Return how many of the items are less than `target`."""
    raise NotImplementedError
