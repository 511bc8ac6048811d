"""The kit in Jupyter and nbgrader. These three are what a student's notebook calls."""

from grader.notebook.live import check, replay, tables

__all__ = ["check", "replay", "tables"]
