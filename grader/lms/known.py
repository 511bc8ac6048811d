"""The learning systems, in the order in which they are tried: the most distinctive first."""

from grader.lms import blackboard, brightspace, canvas, gradescope, moodle, nbgrader

# Told by the names in one folder.
BY_NAMES = (gradescope.SYSTEM, moodle.SYSTEM, blackboard.SYSTEM, brightspace.SYSTEM, canvas.SYSTEM)
# Told by what the students' folders hold.
BY_CONTENTS = (nbgrader.SYSTEM,)
WITH_SHEETS = (brightspace.SYSTEM, blackboard.SYSTEM, canvas.SYSTEM, moodle.SYSTEM)
