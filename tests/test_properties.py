"""Whatever we parse ourselves gives a result or a clear error."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.config.courses import default_course
from grader.course import EXERCISES, FILES
from grader.engine.absence import absence
from grader.engine.answer_key import public_key
from grader.engine.replay import first_wrong_step
from grader.errors import UserError
from grader.grids.maze_file import parse_maze
from grader.intake import scratch_code
from grader.intake.decoding import decode
from grader.intake.program import Program
from grader.intake.recovery import parse_statements
from grader.intake.statements import Statement
from grader.intake.submission import read_files
from grader.model.observation import (
    Garbled,
    Observation,
    read_message,
    read_observation,
    read_value,
)
from grader.spec.general_mistakes import with_general
from grader.spec.mistakes import Evidence
from tests.commands import loaded
from tests.tables import SOLUTIONS

MAZE = SOLUTIONS["maze.py"]
WAVES = range(MAZE.index("    found = []"), MAZE.index("    return found"))
junk = st.text("()[]{}'\"\\:#%!@ \t\n\f\0=,adef\u201c", max_size=8) | st.text(max_size=4)
words = [
    "steps",
    "fault",
    "trace",
    "facts",
    "types",
    "answer",
    "set",
    "mapping",
    "other",
    "crash",
    "cells",
    "source",
    "cell_type",
    "code",
]
data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(words) | junk,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(words), inner, max_size=4)
    ),
    max_leaves=12,
)


def read_or_refuse(files):
    try:
        submission = read_files(files, FILES)
    except UserError as error:
        assert str(error)
        return
    for module in submission.modules:
        program = Program(module, submission.modules, FILES)
        ordered = scratch_code.in_working_order(program, module.statements)
        assert sorted(ordered, key=id) == sorted(module.statements, key=id)
        assert scratch_code.names_taken(program, "bfs") <= {*module.statements}
    for exercise in EXERCISES.values():
        why = absence(exercise.id, submission, FILES)
        assert why is None or why.summary


@given(st.binary(max_size=60), st.sampled_from([b"", b"\xff\xfe", b"# coding: ", b"def bfs("]))
def test_any_bytes_as_source(tail, head):
    read_or_refuse({"maze.py": head + tail})


@given(st.lists(st.tuples(st.integers(0, len(MAZE)), st.integers(0, 9), junk), max_size=4))
def test_any_damage_to_source(edits):
    text = MAZE
    for at, removed, added in edits:
        text = text[:at] + added + text[at + removed :]
    read_or_refuse({"maze.py": text.encode(errors="replace")})


@given(st.sampled_from(WAVES), junk)
def test_damage_inside_one_function_leaves_the_others_whole(at, added):
    def others(text):
        pieces = [
            piece for piece in parse_statements(text, "maze.py") if isinstance(piece, Statement)
        ]
        return {getattr(piece.node, "name", "") for piece in pieces} & {*FILES} - {"waves"}

    assert others(MAZE[:at] + decode(added.encode(errors="replace")) + MAZE[at:]) == others(MAZE)


@given(st.lists(data, max_size=3).map(lambda cells: {"cells": cells}) | data)
def test_any_json_as_a_notebook(notebook):
    read_or_refuse({"work.ipynb": json.dumps(notebook).encode()})


@given(st.text("ST#. \t\n\r\ufeff`", max_size=16))
def test_any_maze_file(text):
    try:
        grid, start, target = parse_maze(decode(text.encode()), "maze.txt")
    except UserError as error:
        assert str(error).startswith("maze.txt")
    else:
        assert len({*map(len, grid)}) == 1
        assert (grid[start[0]][start[1]], grid[target[0]][target[1]]) == ("S", "T")


@pytest.mark.parametrize(
    "text, says",
    [
        ("\nS..\n..\n..T\n", "line 3: this row has 2 cells"),
        ("S...\n...\n..T\n", "line 1: this row has 4 cells"),
        ("...\n..T\n", "lines 1 to 2: there is no S"),
        ("S.T\n..T\n", "line 2: a second T"),
    ],
)
def test_bad_maze_is_named_with_its_line(text, says):
    with pytest.raises(UserError, match=says):
        parse_maze(text, "maze.txt")


@given(
    st.binary(max_size=20)
    | st.dictionaries(st.sampled_from(words), data).map(
        lambda m: json.dumps({"steps": 1} | m).encode()
    )
)
def test_any_message_from_a_students_process(line):
    try:
        seen = read_observation(read_message(line))
    except Garbled:
        return
    assert type(seen.steps) is int and type(seen.printed) is str


cell = st.lists(st.integers(-2, 6), min_size=2, max_size=2)
answer = st.one_of(
    st.none(), st.booleans(), st.integers(-1, 9), cell, st.lists(cell, max_size=4),
    st.lists(st.lists(cell, max_size=2), max_size=3),
    st.lists(cell, max_size=3).map(lambda pairs: {"mapping": pairs}),
    st.lists(cell, max_size=3).map(lambda cells: {"set": cells}),
)  # fmt: skip


@pytest.mark.parametrize("id", EXERCISES)
@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(0, 29), answer, st.integers(0, 9), st.lists(cell, max_size=6)),
        min_size=1,
        max_size=3,
    )
)
def test_any_answer_can_be_judged_diagnosed_and_drawn(id, reports):
    exercise = EXERCISES[id]
    trials = [
        exercise.judge(
            public_key(default_course())[id][n],
            Observation(read_value(raw), steps, trace=read_value(trace)),
        )
        for n, raw, steps, trace in reports
    ]
    failing = [trial for trial in trials if not trial.passed]
    for mistake in with_general(exercise.mistakes) if failing else ():
        mistake.applies(Evidence(trials, failing))
    for trial in failing:
        assert exercise.pictures(trial) and exercise.call(trial)
        assert isinstance(first_wrong_step(exercise, trial), str)
        if exercise.replay:
            exercise.replay.film(trial)
        if trial.usable and not trial.right_answer:
            assert exercise.complaint(trial)


keys = [
    "due",
    "points",
    "points.bfs",
    "late",
    "late.max_percent",
    "leave_out",
    "extensions.a",
    "adjustments.a",
    "adjustments.a.points",
]
values = [
    "1",
    "-1e400",
    "true",
    "'x'",
    "[]",
    "[[1]]",
    "{}",
    "2026-10-11",
    "0001-01-01T00:00:00Z",
    "12:00:00",
    "9" * 400,
]


@given(st.dictionaries(st.sampled_from(keys), st.sampled_from(values)))
def test_any_config(entries):
    try:
        config = loaded("\n".join(f"{key} = {value}" for key, value in entries.items()))
    except UserError as error:
        assert str(error)
    else:
        assert config.course.maximum > 0


@pytest.mark.parametrize(
    "text, grid",
    [
        ("S##\n   \n##T\n   \n", ("S##", "   ", "##T")),
        ("S.#\n   \n#.T\n", ("S.#", "#.T")),
        ("  S #\n\n  # T\n", ("S #", "# T")),
    ],
)
def test_row_of_spaces_is_a_row_only_in_a_maze_drawn_with_spaces(text, grid):
    assert parse_maze(text, "maze.txt")[0] == grid
