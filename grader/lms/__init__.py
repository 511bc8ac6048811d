"""Learning management systems (LMS): a file for each, with its download and its grade sheet.

This package reads ids and names. It never matches them: `grader.classroom.identity` does that.
"""
