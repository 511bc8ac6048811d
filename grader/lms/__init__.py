"""Learning systems: a file for each, with its download and its grade sheet.

To add one, write its `System` and list it in `known.py`.
"""

from grader.intake.files import Unreadable
from grader.lms.download import open_download
from grader.lms.handins import Download, Handin
from grader.lms.matching import Grade
from grader.lms.returns import Returned, by_zip, return_zip
from grader.lms.roster import with_sheet
from grader.lms.sheet import FilledSheet, fill_sheet

__all__ = [
    "Download",
    "FilledSheet",
    "Grade",
    "Handin",
    "Returned",
    "Unreadable",
    "by_zip",
    "fill_sheet",
    "open_download",
    "return_zip",
    "with_sheet",
]
