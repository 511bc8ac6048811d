"""How often real students' programs get a line: `python -m tests.evidence.refactory DATA`.

DATA is the unpacked `data.zip` of the Refactory data set (github.com/githubhuyang/refactory), which
holds programs by students of the National University of Singapore. They run only in the sandbox.
The edits were tuned on one half of its questions 1 and 3, and this measures the other half.
"""

import argparse
import hashlib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.config import load
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.intake.submission import read_files
from grader.sandbox.launch import Sandbox
from tests.conftest import write_files

# By question: the function, its parameters, and how an input is drawn.
QUESTIONS = {
    1: (
        "search",
        "x, seq",
        "rng.randint(-12, 12), tuple(sorted(rng.sample(range(-10, 11), rng.randint(0, 7))))",
    ),
    3: ("remove_extras", "lst", "([rng.randint(1, 6) for _ in range(rng.randint(0, 8))],)"),
}
EXERCISE = """
from grader import Exercise

class Question(Exercise):
    id, file, points = {name!r}, "work.py", 10

    def fixed_inputs(self, rng):
        def {name}(*arguments):
            return arguments
        return [{calls}]

    def draw(self, rng):
        return {draw}

EXERCISE = Question()
"""


def course_of(question, number, folder):
    name, parameters, draw = QUESTIONS[number]
    calls = ", ".join(path.read_text().strip() for path in sorted(question.glob("ans/input_*")))
    files = {
        "course.toml": 'lessons = []\nexercises = ["own"]\n',
        "own/exercise.py": EXERCISE.format(name=name, calls=calls, draw=draw),
        "own/stub.py": f"def {name}({parameters}):\n    raise NotImplementedError\n",
        "own/solution.py": next(question.glob("code/reference/*.py")).read_text(),
    }
    return load(write_files(folder, files) / "course.toml").course


def held_out(question):
    """Yield the half that was not tuned on. Programs that differ only in spaces stay together."""
    given = "".join(path.read_text() + "\n" for path in question.glob("code/global.py"))
    for path in sorted(question.glob("code/wrong/*.py")):
        text = path.read_text()
        if hashlib.sha256("".join(text.split()).encode()).digest()[-1] % 2 == 0:
            yield path.stem, given + text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth program")
    parser.add_argument("--only", type=int, choices=QUESTIONS, help="this question alone")
    parser.add_argument("--in-full", action="store_true", help="print each program and its edit")
    asked = parser.parse_args()
    for number in [asked.only] if asked.only else QUESTIONS:
        question, tally = asked.data / f"question_{number}", Counter()
        with TemporaryDirectory() as folder, Sandbox() as sandbox:
            assert not sandbox.confinement.lacking, sandbox.confinement.lacking
            course = course_of(question, number, Path(folder))
            key = public_key(course)
            for name, text in [*held_out(question)][:: asked.every]:
                work = read_files({"work.py": text.encode()}, course.files)
                grading = Grading(course, work, key, sandbox)
                (result,) = grading.with_repairs(grading.result()).exercises
                found = "line" if result.repair else "first step" if result.first_step else "none"
                tally["passed" if result.status == "passed" else found] += 1
                if asked.in_full and (edit := result.next_edit):
                    print(f"### {name}: {found}", text.strip(), "--- edit", *edit.change, sep="\n")
        print(f"question {number}: {dict(tally)}", flush=True)


if __name__ == "__main__":
    main()
