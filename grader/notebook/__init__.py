"""The kit in Jupyter and nbgrader. These are what a student's notebook calls."""

from grader.notebook.live import check, diagram, replay, tables

__all__ = ["check", "diagram", "replay", "tables"]
