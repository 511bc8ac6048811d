"""Every program in the tables gets its verdict."""

import inspect

import pytest

from grader.course import EXERCISES
from grader.feedback.text import message
from grader.sandbox.launch import PORTABLE_VARIABLE, Sandbox
from grader.spec import general_mistakes
from grader.spec.exercise import Exercise
from tests.grading import check_troubled, graded, grading_of, pasted_from, printed_by
from tests.tables import CORRECT, TROUBLED, WRONG

# These choose and draw the input that is shown, after the score and the cause are settled.
MAY_ASK_THE_REFERENCE = {"grader.engine.case_generation", "grader.engine.recording"}

A_FIFTH_QUICK = [
    pytest.param(entry, marks=[pytest.mark.slow] if number % 5 else [])
    for number, entry in enumerate(WRONG)
]


@pytest.fixture(autouse=True)
def _a_handout_would_say_the_same(monkeypatch):
    """It has no solutions, so no verdict may rest on them."""
    askers = []

    def watched(exercise):
        frame, modules = inspect.currentframe(), []
        while frame := frame.f_back:
            modules.append(frame.f_globals.get("__name__"))
        if MAY_ASK_THE_REFERENCE.isdisjoint(modules):
            askers.append(modules[:4])
        return exercise.solutions.module(exercise.file)

    monkeypatch.setattr(Exercise, "reference", property(watched))
    yield
    assert askers == []


@pytest.mark.parametrize("entry", CORRECT, ids=str)
def test_correct_program_gets_full_marks(entry, sandbox):
    result = graded(sandbox, entry.files, entry.graded)
    assert [message(e) for e in result.exercises if e.score < e.max_score] == []


@pytest.mark.parametrize("entry", A_FIFTH_QUICK, ids=str)
def test_wrong_program_loses_points_and_gets_its_cause_and_a_call_that_shows_it(entry, sandbox):
    grading = grading_of(sandbox, entry.files)
    whole = grading.result(entry.graded)
    if any(m.edit and m.name == entry.mistake for m in EXERCISES[entry.exercise].mistakes):
        whole = grading.with_repairs(whole)  # too slow to do for every program
    (result,) = whole.exercises
    assert (result.status, result.mistake) == ("failed", entry.mistake), message(result)
    assert result.score == int(entry.fields["score"]) < result.max_score
    if entry.name in ("constant", "lookup"):  # these do no search, so they earn nothing
        assert result.score == 0
    assert result.details.cause
    assert result.details.try_it and not result.stand_ins
    would_crash_or_hang = result.details.places and "should be" not in result.summary
    if not would_crash_or_hang:
        (source,) = entry.files.values()
        codes = source.decode(), source.decode().removesuffix(entry.source)
        theirs, right = (printed_by(f"{code}\n{pasted_from(result)}") for code in codes)
        assert theirs != right


def test_every_rule_has_a_program_that_gets_it():
    labelled = [entry for entry in WRONG + TROUBLED if "mistake" in entry.fields]
    anywhere = {entry.mistake for entry in labelled}
    general = {m.name for m in (*general_mistakes.FIRST, *general_mistakes.LAST)}
    assert general - anywhere == set()
    for id, exercise in EXERCISES.items():
        got = {entry.mistake for entry in labelled if entry.exercise == id}
        # A rule that several exercises share needs one program, in any of them.
        shared = {m.name for o in EXERCISES.values() if o is not exercise for m in o.mistakes}
        assert {m.name for m in exercise.mistakes} - got - (shared & anywhere) == set(), id


def test_every_program_has_a_rule_of_its_mistakes_name():
    """A rule that is lost shows here at once, though most of the programs are slow tests."""
    for entry in WRONG:
        rules = general_mistakes.with_general(EXERCISES[entry.exercise].mistakes)
        assert entry.mistake in {None, *(rule.name for rule in rules)}, entry


@pytest.mark.parametrize("entry", TROUBLED, ids=str)
def test_troubled_program(entry, sandbox, request):
    if entry.name.startswith("endless-loop-"):  # plain `endless-loop` meets the real limit
        request.getfixturevalue("short_limits")
    check_troubled(entry, sandbox)


PORTABLE = ("endless-loop", "endless-allocation", "blocks", "os-exit", "leftover-menu", "noisy")


@pytest.mark.parametrize("entry", [e for e in TROUBLED if e.name in PORTABLE], ids=str)
def test_troubled_program_on_the_portable_path(entry, monkeypatch, request):
    if entry.name in ("endless-loop", "blocks"):
        request.getfixturevalue("short_limits")
    monkeypatch.setenv(PORTABLE_VARIABLE, "1")
    with Sandbox() as portable:
        assert portable.confinement.lacking
        check_troubled(entry, portable)
