"""gridwalk: an autograded exercise kit for search on grids."""

__version__ = "0.1.0"
