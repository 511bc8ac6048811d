"""`gridwalk init`, `reset` and `pack`: the commands that write a student's files."""

import shlex
from pathlib import Path

from grader.cli.console import say, show, show_heading
from grader.engine.answer_key import key_for
from grader.engine.checking import threads
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.feedback.text import Line, overview, score_lines, wrapped
from grader.intake.files import PACK_MARK
from grader.intake.packs import PACK_NAME, as_handed_in, files_to_pack, packed
from grader.intake.submission import read_path
from grader.intake.written import ANSWERS_FILE
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.storage import write_atomically
from grader.workspace import lay_out, note_on_unanswered, reset_exercise, starting_files


def init(course: Course, folder: Path) -> int:
    files = starting_files(course)
    show_heading(course)
    for name, written in lay_out(folder, files).items():
        say(f"wrote  {folder / name}" if written else f"kept   {folder / name}, which was there")
    say()
    for id in course.earlier:
        say(course.to_bring(id), "yellow")
    if course.marked_questions:
        say(f"Answer the written questions in {ANSWERS_FILE}. A person marks them.")
    first = course.exercises[next(iter(course.points))]
    verb = f"Read `gridwalk lesson {first.lesson}` and write" if first.lesson else "Write"
    say(f"{verb} `{first.id}` in {first.file}. To see where you stand:")
    show([Line(f"    cd {shlex.quote(str(folder))}", "cyan"), Line("    gridwalk", "cyan")])
    return 0


def reset(course: Course, id: str, path: Path) -> int:
    say(reset_in_words(course, course.exercise_named(id).id, path))
    return 0


def reset_in_words(course: Course, id: str, path: Path) -> str:
    file, copy = reset_exercise(course, id, path)
    kept = f"The file as it was is kept in {copy}." if copy else "None of your text was replaced."
    return f"{id} in {file} is a stub again. {kept}"


def pack(course: Course, path: Path, out: Path, sandbox: Sandbox) -> int:
    out = out / PACK_NAME if out.is_dir() else out
    if out.suffix.lower() != ".zip":
        raise UserError(f"--out needs a name that ends in .zip, not {out}.")
    if path.is_file() and path.suffix.lower() == ".zip":
        raise UserError(f"{path} is a zip already. To see its score: gridwalk check {path}")
    if out.exists() and out.stat().st_size and not out.read_bytes().endswith(PACK_MARK):
        raise UserError(f"{out} is there already, and `pack` did not make it. Name another --out.")
    work = read_path(path, course.files)
    write_atomically(out, packed(work, course.files, course.assignment))
    handed_in = as_handed_in(out.read_bytes(), course.files)
    grading = Grading(course, handed_in, key_for(course, None), sandbox)
    result = grading.result(threads=threads())
    show_heading(course)
    show([Line(f"Packed into {out}:")])
    files = files_to_pack(work, course.files)
    show(Line(f"    {file}") for file in files)
    show([Line(), *overview(result), Line(), *score_lines(result)])
    for note in (note for note in work.notes if note not in result.notes):
        show(wrapped(f"Note: {note}", "  ", "yellow", first=""))
    if unanswered := note_on_unanswered(course, files):
        say(unanswered, "yellow")
    say()
    say(f"That is the score of {out} itself. Hand it in, and pack again after any change.")
    return 0
