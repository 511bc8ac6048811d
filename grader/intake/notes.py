"""Tell the student and the instructor how a file was read."""

from collections.abc import Collection

from grader.intake.module import Module


def reading_notes(module: Module, exercises: Collection[str]) -> list[str]:
    """What was skipped, mended or chosen, beyond what the verdicts on `exercises` say."""
    skipped = [b for b in module.broken if b.function not in {*exercises} - module.written]
    return [
        f"{b.file}, line {b.line} does not parse and was skipped: {b.problem.rstrip('.?')}."
        for b in skipped[:3]
    ]
