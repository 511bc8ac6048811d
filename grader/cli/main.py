"""The `gridwalk` command. Each command's module is imported only when it is run."""

import argparse
import atexit
import gc
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from grader import __version__
from grader.errors import GraderError, UserError
from grader.model import limits

_EPILOG = "With no command, gridwalk shows your progress and what to do next."
_CONFIG = "the course's points, exercises and dates, in TOML"
_FOUND_CONFIG = f"{_CONFIG} (default: gridwalk.toml here, or the handout's)"
_COMPARE = "an earlier class's download or results, to look for copying from (repeatable)"
_PATH = "a folder, a .py file, a notebook or a zip (default: this folder, or its exercises/)"
_PATH_OR_ID = f"{_PATH}; or an exercise, by name or number"
_SANDBOXES = ("linux", "wasm")
_SANDBOX = "what confines student code (default: linux if it is available, else wasm)"
_NO_SANDBOX = "if the Linux sandbox is not available, run the code without any"
_SEED = "as given to `check`"
_ID = "the exercise, by name or number"
_NAMING_OTHER_COMMANDS = ("check", "watch")  # which have to be given the same --config
# These commands are functions of their own name. Any other is the `run` of its own module.
_SHARED_MODULES = {
    **dict.fromkeys(("init", "reset", "pack"), "files"),
    **dict.fromkeys(("release", "site", "notebook"), "build"),
    **dict.fromkeys(("new", "audit"), "author"),
}


def main(argv: Sequence[str] | None = None) -> int:
    # A check is over in a moment, of which collecting, on the way and at exit, would take a fifth.
    gc.set_threshold(5 * limits.OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    argv = sys.argv[1:] if argv is None else argv
    options = vars(parser(with_replay_options="show" in argv).parse_args(argv))
    module, takes = options.pop("module"), options.pop("takes")
    # Started first, so that the sandbox warms up while the rest is imported.
    sandbox = None
    try:
        if options.pop("runs_code"):
            from grader.sandbox.launch import Sandbox

            sandbox = options["sandbox"] = Sandbox()
        from grader.cli.console import prepare_streams

        prepare_streams()
        if takes == "course":
            from grader.cli.arguments import course_for

            options["course"] = course_for(options["config"])
            if module not in _NAMING_OTHER_COMMANDS:
                del options["config"]
        elif takes == "nothing" and options.pop("config"):
            raise UserError(f"{module} takes no --config.")
        name = f"grader.cli.{_SHARED_MODULES.get(module, module)}"
        if find_spec(name) is None:
            raise UserError(
                f"`gridwalk {module}` is for instructors. It needs the full kit, and this is the "
                "student release."
            )
        home = importlib.import_module(name)
        return int(getattr(home, module if module in _SHARED_MODULES else "run")(**options))
    except UserError as error:
        return _fail(str(error), 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename or 'a file'}: {error.strerror or error}.", 2)
    except GraderError as error:
        return _fail(f"the grader itself failed: {error}.", 3)
    except KeyboardInterrupt:
        return _fail("interrupted.", 130)
    finally:
        if sandbox:
            sandbox.close()


def _fail(message: str, code: int) -> int:
    from grader.cli.console import warn

    warn(f"gridwalk: {message}", "red")
    return code


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def parser(with_replay_options: bool = True) -> argparse.ArgumentParser:
    """The options of `show` come from a package that other commands should not wait for."""
    top = argparse.ArgumentParser(
        prog="gridwalk", description="Autograded programming exercises.", epilog=_EPILOG
    )
    top.add_argument("--version", action="version", version=f"gridwalk {__version__}")
    top.add_argument("--config", metavar="FILE", type=Path, help=_FOUND_CONFIG)
    top.set_defaults(module="progress", runs_code=True, takes="course")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    _student_commands(partial(_command, commands, takes="course"), with_replay_options)
    _instructor_commands(partial(_command, commands, takes="config"))
    return top


def _command(
    commands: Any,
    name: str,
    help: str,
    takes: Literal["course", "config", "nothing"],
    runs_code: bool = False,
) -> Any:
    """Add a command. If it takes a course it looks for a config, and otherwise it never does."""
    added = commands.add_parser(name, help=help, description=f"{help[0].upper()}{help[1:]}.")
    added.set_defaults(module=name, runs_code=runs_code, takes=takes)
    if takes != "nothing":
        about = _FOUND_CONFIG if takes == "course" else _CONFIG
        # With no default, so that a --config before the command's name counts too.
        added.add_argument(
            "--config", metavar="FILE", type=Path, default=argparse.SUPPRESS, help=about
        )
    return added.add_argument


def _student_commands(command: Callable[..., Any], with_replay_options: bool) -> None:
    add = command("init", "put the exercises and lessons in a folder")
    add("folder", metavar="DIR", type=Path, help="made if missing; nothing is overwritten")

    add = command("check", "grade your work, and say what to change", runs_code=True)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH_OR_ID)
    add("--only", metavar="ID", action="append", help="this exercise alone (may be repeated)")
    add("--seed", metavar="N", type=int, help="draw other cases than the public ones")
    add("--json", dest="as_json", action="store_true", help="print one JSON object")
    add("--reveal", action="store_true", help="also show the edit that repairs a failure")

    add = command("watch", "check again whenever you save", runs_code=True)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH_OR_ID)
    add("--only", metavar="ID", action="append", help="this exercise alone (may be repeated)")

    add = command("hint", "get one more hint", runs_code=True)
    add("id", metavar="ID", nargs="?", help="the exercise (default: the one that you are on)")
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH)
    add("--seed", metavar="N", type=int, help=_SEED)

    add = command("debug", "run the failing case here, with every print, and your breakpoints")
    add("id", metavar="ID", help=_ID)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH)
    add("--seed", metavar="N", type=int, help=_SEED)

    add = command("reset", "put an exercise's stub back, and keep a copy of your text")
    add("id", metavar="ID", help=_ID)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH)

    add = command("pack", "make the one file to hand in, and check it", runs_code=True)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH)
    add("--out", metavar="FILE", type=Path, default=Path(), help="default: gridwalk.zip")

    add = command("show", "replay your own search", runs_code=True)
    add("id", metavar="ID", help=_ID)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH)
    add("--seed", metavar="N", type=int, help=_SEED)
    if with_replay_options and find_spec("grader.grids"):
        for name, settings in importlib.import_module("grader.grids").SHOW_FLAGS.items():
            add(f"--{name}", **settings)
    add("--html", metavar="FILE", type=Path, help="write a page that plays the search")

    about = "answer questions on your own code; or with --out, write a class's quiz"
    add = command("quiz", about, takes="config")
    about = "an exercise that passes, to practise; with --out, the results of `grade`"
    add("what", metavar="ID|RESULTS", help=about)
    add("path", metavar="PATH", type=Path, nargs="?", default=Path(), help=_PATH)
    add("--out", metavar="DIR", type=Path, help="write a sheet for each student, and the key")
    add("--seed", metavar="N", type=int, help="ask other questions, as for a resit")
    add("--sandbox", choices=_SANDBOXES, help=_SANDBOX)
    add("--no-sandbox", action="store_true", help=_NO_SANDBOX)

    add = command("lesson", "read a lesson, or print its tables from your code", runs_code=True)
    about = f"a lesson's number or an exercise, to read it. For the tables, {_PATH}"
    add("what", metavar="LESSON|PATH", nargs="?", default=".", help=about)
    add("--answers", action="store_true", help="show the answers to the lesson's questions")
    add("--html", metavar="FILE", type=Path, help="write the lesson as a page")
    add("--plot", metavar="FILE", type=Path, help="also draw the tables (.png, .svg or .pdf)")


def _instructor_commands(command: Callable[..., Any]) -> None:
    add = command("grade", "grade a whole class")
    about = "an LMS download, or a folder per student; a later one replaces earlier work"
    add("source", metavar="SOURCE", type=Path, nargs="+", help=about)
    add("--out", metavar="DIR", type=Path, required=True, help="where the results are kept")
    add("--jobs", metavar="N", type=_positive, help="submissions at a time (default: all cores)")
    add("--seed", metavar="N", type=int, help="default: a private one, kept with the results")
    about = "your LMS's grade sheet, to be filled in (may be repeated)"
    add("--sheet", metavar="FILE", type=Path, action="append", help=about)
    add("--column", metavar="NAME", help="the sheet's column, where it has several")
    about = "a CSV file of students' other ids, sections and hand-in times"
    add("--roster", metavar="FILE", type=Path, help=about)
    about = "CSV files of marks, exported by mark.html or typed in a spreadsheet"
    add("--marks", metavar="FILE", type=Path, nargs="+", action="extend", default=[], help=about)
    add("--compare", metavar="SOURCE", type=Path, action="append", default=[], help=_COMPARE)
    add("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    add("--sandbox", choices=_SANDBOXES, help=_SANDBOX)
    add("--no-sandbox", action="store_true", help=_NO_SANDBOX)

    add = command("review", "explain one student's grade, or try a correction; nothing is stored")
    add("folder", metavar="DIR", type=Path, help="the results of `grade`")
    add("student", metavar="STUDENT", help="an id or a name")
    add("path", metavar="PATH", type=Path, nargs="?", help="corrected files, to try on their cases")
    add("--sandbox", choices=_SANDBOXES, help=_SANDBOX)
    add("--no-sandbox", action="store_true", help=_NO_SANDBOX)

    add = command("demo", "grade a made-up class, to see what you get", takes="nothing")
    add("--out", metavar="DIR", type=Path, default=Path("gridwalk-demo"), help="for the results")
    add("--sandbox", choices=_SANDBOXES, help=_SANDBOX)

    add = command("new", "write a small working lesson, to make your own", takes="nothing")
    add("folder", metavar="DIR", type=Path, help="made if missing; nothing is overwritten")

    add = command("audit", "test whether a lesson's cases are strong enough", runs_code=True)
    add("--only", metavar="ID", action="append", help="this exercise alone (may be repeated)")

    add = command("release", "build what students get")
    add("folder", metavar="DIR", type=Path, nargs="?", help="a new or empty folder")
    add("--gradescope", action="store_true", help="build Gradescope's autograder.zip instead")

    add = command("site", "build the course as a static site, for students to do in a browser")
    add("folder", metavar="DIR", type=Path, help="a new folder, or one that holds an earlier site")
    add("--serve", action="store_true", help="then preview it on this machine, until Ctrl-C")
    add("--port", metavar="N", type=_positive, default=8000, help="for --serve (default: 8000)")
    about = "where Pyodide and the editor are kept once fetched (default: your cache)"
    add("--packages", metavar="DIR", type=Path, help=about)

    add = command("notebook", "write the assignment into an nbgrader course")
    add("course", metavar="COURSE_DIR", type=Path, help="made if missing")
