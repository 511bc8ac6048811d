"""The learning systems, in the order in which they are tried: the most distinctive first."""

from grader.lms import blackboard, brightspace, canvas, gradescope, moodle, nbgrader, sakai

# Told by the names in one folder.
BY_NAMES = (
    gradescope.SYSTEM,
    moodle.SYSTEM,
    blackboard.SYSTEM,
    brightspace.SYSTEM,
    sakai.SYSTEM,
    canvas.SYSTEM,
)
# Told by what the students' folders hold.
BY_CONTENTS = (nbgrader.SYSTEM,)
WITH_SHEETS = (sakai.SYSTEM, brightspace.SYSTEM, blackboard.SYSTEM, canvas.SYSTEM, moodle.SYSTEM)
