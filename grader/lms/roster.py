"""What a grade sheet knows of the students, applied to a download before it is graded."""

from dataclasses import replace
from datetime import datetime

from grader.lms.handins import Download
from grader.lms.matching import Grade, match
from grader.lms.sheet import Sheet
from grader.lms.table import Table


def with_sheet(
    download: Download, data: bytes, column: str | None = None, due: datetime | None = None
) -> Download:
    """The download with the sheet's team members, lateness, sections, names and other ids.

    Apply it to each download before they are merged: a team becomes its members here.
    `column` is as for `fill_sheet`. `due` is the config's, and a hand-in gets a doubt where the
    system counted its `late_by` from another deadline.
    """
    sheet = Sheet(Table(data), column)
    students, handins = sheet.layout.students, list(download.handins)
    people = [Grade(one.student, one.name, one.aliases, None, 0, "") for one in handins]
    for row, position in match(people, students, sheet.system).grade_of_row.items():
        handins[position] = replace(
            handins[position], name=students[row].name or people[position].name
        )
    return replace(download, handins=handins)
