"""The tables of student programs in tests/programs/.

A section begins `### name`, then `# key: value` lines, then source. A wrong program is one
function, appended to the solutions; a correct one is a whole file.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.config.courses import build
from grader.spec.settings import Settings

ALL_LESSONS = build(Settings(lessons=[1, 2, 3]))
FILES = ALL_LESSONS.files
ROOT = Path(__file__).parents[1]
TABLES = ROOT / "tests" / "programs"
SOLUTIONS = {file: (ROOT / "solutions" / file).read_text() for file in ("knight.py", "maze.py")}
MAZE, KNIGHT = SOLUTIONS["maze.py"], SOLUTIONS["knight.py"]
# With a `neighbours` of its own, so that a program is one file.
_NEIGHBOURS = MAZE[MAZE.index("def neighbours") : MAZE.index("def waves")]
ROUTES = (ROOT / "solutions" / "routes.py").read_text()
ROUTES = ROUTES.replace("from maze import neighbours\n", "") + f"\n\n{_NEIGHBOURS}"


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
        return {file: f"{SOLUTIONS.get(file, ROUTES)}\n\n{self.source}".encode()}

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
# Of lesson 3, which the default course lacks. A right one may be a single function too.
WRONG_ROUTES = entries("routes/wrong")
CORRECT_ROUTES = entries("routes/correct")
