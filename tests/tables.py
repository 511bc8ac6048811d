"""The tables of student programs in tests/programs/.

A section begins `### name`, then `# key: value` lines, then source. A wrong program is one
function, appended to the solutions; a correct one is a whole file.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.course import FILES

ROOT = Path(__file__).parents[1]
TABLES = ROOT / "tests" / "programs"
SOLUTIONS = {file.name: file.read_text() for file in (ROOT / "solutions").glob("*.py")}
MAZE, KNIGHT = SOLUTIONS["maze.py"], SOLUTIONS["knight.py"]


@dataclass(frozen=True)
class Entry:
    table: str
    name: str
    fields: dict
    source: str

    def __str__(self):
        return f"{self.table}/{self.name}"

    @property
    def exercise(self):
        return self.fields.get("exercise", self.table)

    @property
    def mistake(self):
        return None if self.fields["mistake"] == "none" else self.fields["mistake"]

    @property
    def files(self):
        if self.exercise not in FILES:
            return {f"{self.table}.py": self.source.encode()}
        file = FILES[self.exercise]
        return {file: f"{SOLUTIONS[file]}\n\n{self.source}".encode()}

    @property
    def graded(self):
        """The exercises that this entry is about."""
        whole_file = [id for id, file in FILES.items() if file == f"{self.table}.py"]
        return [id for id in whole_file if id != "dead_end"] or [self.exercise]


def entries(folder):
    found = []
    for path in sorted((TABLES / folder).glob("*.txt")):
        _, *sections = re.split(r"^### (.+)\n", path.read_text("utf-8"), flags=re.M)
        for name, body in zip(sections[::2], sections[1::2], strict=True):
            header = re.match(r"(?:# [a-z]+: .*\n)*", body)[0]
            fields = dict(re.findall(r"# ([a-z]+): (.*)", header))
            found.append(Entry(path.stem, name, fields, body[len(header) :]))
    return found


WRONG = entries("wrong")
CORRECT = entries("correct")
TROUBLED = entries("troubled")
