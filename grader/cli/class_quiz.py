"""`gridwalk quiz RESULTS --out DIR`: write each student's sheet, and the key."""

from pathlib import Path

from grader.classroom import sandboxes
from grader.classroom.marking_page import quiz_items
from grader.classroom.quizzes import class_quizzes, keep_key, sitting_name, write_quizzes
from grader.classroom.sandboxes import SandboxKind
from grader.classroom.store import open_store, read_last_run
from grader.cli.console import building, say
from grader.config.courses import build
from grader.errors import UserError
from grader.intake.files import some
from grader.model.answers import counted
from grader.spec.settings import Settings


def write(
    results: Path, out: Path, seed: int | None, sandbox: SandboxKind | None, no_sandbox: bool
) -> int:
    run = read_last_run(results) if results.is_dir() else None
    if run is None:
        raise UserError(f"{results} holds no finished run with its files. Run `gridwalk grade`.")
    if out.is_file():
        raise UserError(f"{out} is a file. Name a folder for the quiz.")
    course = build(Settings.from_data(run.recipe))
    kind = sandboxes.choose(sandbox, no_sandbox)
    sandboxes.prepare(kind, building)
    with open_store(results, course) as store:
        quizzes, reasons = class_quizzes(store, run, course, seed, kind)
        write_quizzes(out, f"{course.title}, {sitting_name(seed)}", quizzes, reasons)
        keep_key(store, course, quizzes, seed)
    say(f"Wrote {counted(len(quizzes) - len(reasons), 'sheet')}.", "bold")
    if reasons:
        without = some((f"{who} ({why})" for who, why in reasons.items()), 20, "; ")
        say(f"No questions for: {without}.", "yellow")
    if few := [grade.label for grade, quiz in quizzes if 0 < len(quiz.questions) < 4]:
        say(f"Fewer than four questions for: {some(few, 20, '; ')}.", "yellow")
    if len(reasons) == len(quizzes):
        return 0
    say(f"Print {out / 'all.html'}. The key is {out / 'key.html'}: keep it from students.")
    if quiz_items(course):
        say(f"Give the marks in {results / 'mark.html'}, which now shows each student's key.")
    else:
        say("To count it, put `quiz = 5` under [marked] in the config, and grade again.")
    return 0
