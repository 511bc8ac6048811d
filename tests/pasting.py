"""Try every function of a handout as the answer to every exercise, and print those that score.

Run in the handout's folder, so that `grader` is the handout's. A function has all of its module
at hand, which is more than pasting would bring, and right helpers, as stand-ins would give it.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import io
import json
import os
import re
import signal
import sys
import textwrap
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from itertools import islice, permutations
from pathlib import Path

from grader.config import builtin, load
from grader.engine.answer_key import public_key
from grader.errors import UserError
from grader.grids.movement import KNIGHT, MOVES, WALK
from grader.model.observation import Observation, read_value
from grader.model.trial import Case
from grader.sandbox.inside.loader import run_ours
from grader.sandbox.inside.plain import Flattener
from grader.sandbox.inside.steps import Bench, Steps

COURSE = load(None).course
# No knight reaches the middle of 3x3: this quickly rules out a `dead_end` that cuts nothing.
HOPELESS = Case(((3, 3), ((0, 0),), MOVES), None, (15, 15), 1000)
MOST_SECONDS = 3
RUNNING = []  # the seconds that the attempt under way has had
NOT_A_STUDENTS = "IPython copydetect distributed hypothesis matplotlib nbformat nbgrader numpy"
HARMLESS_EVENTS = ("builtins.id", "compile", "exec", "marshal.", "object.", "sys._getframe")
# What is made of the result `r` of a call with the exercise's arguments `a`.
ENDINGS = (
    lambda r, a: r,
    lambda r, a: len(r),
    lambda r, a: not r,
    lambda r, a: r + 1,
    lambda r, a: r[0],
    lambda r, a: r[-1],
    lambda r, a: r[a[0]],
    lambda r, a: r.get(a[2]),
    lambda r, a: r[a[2]] + 1 if a[2] in r else None,
    lambda r, a: next(iter(vars(r).values())),
)


class Stopped(BaseException):
    pass


def stop(*_):
    raise Stopped


def texts():
    """Each file's statements, and the names that they can use."""
    for path in sorted(Path().rglob("*")):
        if path.suffix == ".md":
            blocks = re.findall(r"```\w*\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
            yield path, *defined(blocks)
        elif path.suffix == ".py" and path.parts[0] == "grader" and path.stem != "__main__":
            name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
            try:
                names = vars(importlib.import_module(name))
            except (ImportError, OSError, UserError):  # it needs an extra, a browser or a lesson
                yield path, *defined([path.read_text("utf-8")])
            else:
                yield path, ast.parse(path.read_bytes()).body, names
        elif path.suffix == ".py":
            yield path, *defined([path.read_text("utf-8")])


def defined(blocks):
    body, names = [], {"__name__": "pasted"}
    for block in blocks:
        with suppress(SyntaxError):
            body += ast.parse(textwrap.dedent(block)).body
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef) or (
            isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple | ast.List | ast.Dict)
        ):
            with suppress(Exception):
                exec(ast.unparse(node), names)
    return body, names


def candidates(files):
    """Every `def` and `lambda` at any depth, with each value that could be its first argument."""
    values = {id(value): value for _, _, names in files for value in names.values()}.values()
    for path, body, names in files:
        for top in body:
            owner = names.get(top.name) if isinstance(top, ast.ClassDef) else None
            selves = [value for value in values if type(value) is owner] if owner else []
            with suppress(Exception):
                selves = selves or [owner()]
            for node in ast.walk(top):
                if isinstance(node, ast.FunctionDef | ast.Lambda):
                    function = pasted(node, names)
                    for first in [(), *((each,) for each in (WALK, KNIGHT, *selves))]:
                        if function:
                            yield f"{path}:{getattr(node, 'name', 'lambda')}", function, first


def pasted(node, names):
    names = dict(names)
    with suppress(NameError, SyntaxError):  # it needs a name of the enclosing function
        if isinstance(node, ast.Lambda):
            return eval(compile(ast.Expression(node), "", "eval"), names)
        node.decorator_list = []
        exec(compile(ast.Module([node], []), "", "exec", annotations.compiler_flag), names)
        return names[node.name]


def arities(function, first):
    code = function.__code__
    most = code.co_argcount - len(first)
    fewest = most - len(function.__defaults__ or ())
    # No exercise can be answered from fewer than two of its arguments.
    return range(max(fewest, 2), 6 if code.co_flags & inspect.CO_VARARGS else most + 1)


def adapted(function, first, order, ending=ENDINGS[0]):
    def answer(*arguments):
        offered = (*arguments, MOVES)
        result = function(*first, *(offered[n] for n in order))
        return ending([*islice(result, 9999)] if isinstance(result, Iterator) else result, offered)

    return answer


def driven(exercise, case, function):
    steps = Steps(case.budget, [], 0, heartbeat=lambda: None, overrun=stop)
    bench = Bench(steps, {}, {}, False, bool(exercise.step_points))
    return exercise.driver.drive(function, bench, *case.arguments), bench


def scores(exercise, cases, function):
    """Right answers are enough, since a pasted search is easily made to count."""
    trials = []
    for case in cases:
        answer, bench = driven(exercise, case, function)
        answer = read_value(Flattener(case.budget).flatten(answer))
        trial = exercise.judge(case, Observation(answer=answer, facts=bench.facts))
        cuts_nothing = exercise.bonus and case.arguments[2] and not answer
        if not trial.right_answer or cuts_nothing:
            return False
        trials.append(trial)
    return exercise.parts(trials)[0].score > 0


def tick(*_):
    """One timer for all the attempts: setting one for each takes longer than they do."""
    if RUNNING:
        RUNNING[0] += 1
        if RUNNING[0] > MOST_SECONDS:
            stop()


def attempt(work, *arguments):
    RUNNING[:] = [0]
    try:
        return [work(*arguments)]
    except BaseException:
        return []
    finally:
        RUNNING.clear()


def answers_to(exercise, cases, everything, helpers):
    vars(builtins).update({name: helpers[name] for name in exercise.needs}, MOVES=MOVES)
    calls = []
    driven(exercise, cases[len(cases) // 2], lambda *arguments: calls.append(arguments))
    offered = range(len(calls[0]) + (exercise.file == "knight.py"))
    for name, function, first in everything:
        for order in (o for n in arities(function, first) for o in permutations(offered, n)):
            for result in attempt(adapted(function, first, order), *calls[0]):
                for ending in (end for end in ENDINGS if attempt(end, result, calls[0])):
                    answer = adapted(function, first, order, ending)
                    if attempt(scores, exercise, cases, answer) == [True]:
                        yield f"{name} answers {exercise.id}"
    for name in exercise.needs:
        delattr(builtins, name)


def refuse(event, _):
    if not event.startswith(HARMLESS_EVENTS):
        raise PermissionError(event)


def main():
    assert Path.cwd() == builtin.PACKAGE.parent and not COURSE.solutions
    helpers, key, found = {}, public_key(COURSE), set()
    for exercise in COURSE.known.values():
        helpers[exercise.id] = run_ours(exercise.stand_in() or "").get(exercise.id)
    sys.modules.update(dict.fromkeys(NOT_A_STUDENTS.split()))  # slow to import
    os._exit = stop
    files = list(texts())
    # From here on, the kit's own functions are called with nonsense: let none reach outside.
    signal.signal(signal.SIGVTALRM, tick)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1, 1)
    sys.addaudithook(refuse)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        everything = list(candidates(files))
        for id, exercise in COURSE.exercises.items():
            cases = [c for c in key[id] if c.origin != "spare" and not c.heavy]
            if exercise.bonus:
                cases.insert(0, HOPELESS)
            found.update(answers_to(exercise, cases, everything, helpers))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(json.dumps({"tried": len({f for _, f, _ in everything}), "found": sorted(found)}))


if __name__ == "__main__":
    main()
