"""The two ways in which the kit itself says no."""


class UserError(Exception):
    """A wrong call or an unusable input. The message names the cause and the way out."""


class GraderError(Exception):
    """The grader's own fault, never the student's."""
