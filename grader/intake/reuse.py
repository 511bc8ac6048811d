"""Find where a notebook uses a name again for something else, such as a second `dfs`.

Run from the top, each exercise works when its own cell is checked, so it has to be graded so too.
"""

from collections.abc import Collection

from grader.intake.module import Module, bound_names
from grader.intake.salvage import Statement
from grader.intake.uses import globals_used, reach


def later_reuses(module: Module, exercise: str, exercises: Collection[str]) -> list[Statement]:
    """The statements below the exercise's cell that give a new meaning to a name that it uses."""
    statements = module.statements if module.is_notebook else ()
    bound = [{*bound_names(statement.node)} for statement in statements]
    homes = [number for number, names in enumerate(bound) if exercise in names]
    if not homes:
        return []
    own_cell = statements[homes[-1]].file

    uses: dict[str, set[str]] = {}
    reuses: list[tuple[Statement, set[str]]] = []
    for number, (statement, names) in enumerate(zip(statements, bound, strict=True)):
        below = number > homes[-1] and statement.file != own_cell
        # An exercise that is defined again is a new answer, and the last one counts.
        if below and names & uses.keys() and names.isdisjoint(exercises):
            reuses.append((statement, names))
            continue
        for name in names:
            uses.setdefault(name, set()).update(globals_used(statement.code))
    needed = reach([exercise], uses)
    return [statement for statement, names in reuses if names & needed]
