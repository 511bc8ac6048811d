"""Finds a team's rows in a sheet by its name. Its number says nothing: it may be anyone's."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from grader.lms.names import bare
from grader.lms.system import Student


def members(names: Mapping[int, str], students: Sequence[Student]) -> dict[int, list[int]]:
    """The rows of each name that is a team's. None, where it cannot be told from another team."""
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, student in enumerate(students):
        if student.team:
            rows[student.team].append(row)
    folders = set(map(bare, names.values()))
    for listed in [team for team in rows if bare(team) not in folders]:
        parts = [part.strip() for part in re.split("[,;]", listed)]
        if len(parts) > 1 and folders.intersection(map(bare, parts)):
            for row in rows.pop(listed):
                for part in parts:
                    rows[part].append(row)

    exact: defaultdict[str, set[str]] = defaultdict(set)
    loose: defaultdict[str, set[str]] = defaultdict(set)
    for team in rows:
        exact[team.replace("_", " ")].add(team)
        # Moodle escapes a name before it cleans it, so `R&D` may come as `Ramp;D`.
        for key in {bare(team), bare(html.escape(team, quote=False))} - {""}:
            loose[key].add(team)
    found = {
        position: teams
        for position, name in names.items()
        if (teams := exact.get(name.replace("_", " ")) or loose.get(bare(name)))
    }
    claims = Counter(team for teams in found.values() for team in teams)
    return {
        position: rows[team] if not rivals and claims[team] == 1 else []
        for position, (team, *rivals) in found.items()
    }
