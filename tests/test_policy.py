"""The instructor's config: what it does to a row, and how a bad one is refused."""

import re
from datetime import UTC, datetime

import pytest

from grader.classroom.account import account_of
from grader.classroom.grades import make_grade
from grader.classroom.job import JobResult
from grader.classroom.roster import Roster, WorkSource
from grader.config import load
from grader.errors import UserError
from grader.lms.handins import Download, Handin
from grader.model.result import ExerciseResult, Result
from tests.commands import loaded
from tests.tables import ROOT

RESULT = Result(
    (
        ExerciseResult("waves", "passed", 10, 10),
        ExerciseResult("bfs", "failed", 8, 16),
        ExerciseResult("dead_end", "failed", 6, 10, bonus=True),
    )
)
LATE = "due = 2026-10-11T23:59:00+02:00\n[late]\npercent_per_day = 25\nmax_percent = 60\n"


def total(config, submitted=None, late=False):
    handin = Handin("11", "Made Up", submitted, late, ("made.up@example.org",), (), dict)
    course, policy = loaded(config)
    roster = Roster([WorkSource("class", Download("made up", [handin], ()))])
    policy, _ = roster.resolve(policy)
    return make_grade(
        handin, "11.html", JobResult(course.weigh(RESULT)), course, account_of(handin, policy)
    ).total


@pytest.mark.parametrize(
    "config, submitted, expected",
    [
        ("", None, 18),
        ("add_bonus = true", None, 24),
        ("[points]\nbfs = 5", None, 12.5),
        ("leave_out = ['bfs']", None, 10),
        ("[adjustments]\n11 = { points = -50, reason = 'made up' }", None, 0),
        ("[adjustments]\n'made.up@example.org' = 2", None, 20),
        (LATE, datetime(2026, 10, 11, 21, 59, tzinfo=UTC), 18),
        (LATE, datetime(2026, 10, 11, 22, 0, tzinfo=UTC), 13.5),
        (LATE, datetime(2026, 10, 11, 23, 0), 18),
        (LATE, datetime(2026, 10, 13, 0, 0), 9),
        (LATE, datetime(2026, 11, 1), 7.2),
        (LATE + "[adjustments]\n11 = { days_late = 1 }", datetime(2026, 11, 1), 13.5),
        (LATE + "[adjustments]\n11 = { days_late = 0, points = 1 }", datetime(2026, 11, 1), 19),
        (LATE + "[adjustments]\n11 = { grade = 70 }", datetime(2026, 11, 1), 70),
        (LATE + "grace_minutes = 5", datetime(2026, 10, 12, 0, 3), 18),
        (LATE + "[extensions]\n11 = 2", datetime(2026, 10, 13, 23, 0), 18),
        (LATE + "[extensions]\n11 = 2026-10-12", datetime(2026, 10, 13, 23, 0), 13.5),
    ],
)
def test_total(config, submitted, expected):
    assert total(config, submitted) == expected


def test_marked_late_with_no_time_is_one_day_unless_extended():
    assert (total(LATE, late=True), total(LATE + "[extensions]\n11 = 1", late=True)) == (13.5, 18)


@pytest.mark.parametrize(
    "config, says",
    [
        ("pionts = 1", "'pionts' is not known. Did you mean 'points'"),
        ("[points]\nbsf = 1", "'bsf' is not known in points"),
        ("[points]\nbfs = '10'", "`points.bfs` is '10'"),
        ("[points]\nbfs = nan", "`points.bfs` is nan"),
        ("[points]\nbfs = true", "`points.bfs` is True"),
        ("[points]\ndue = 2026-10-11", "belongs above the first"),
        ("leave_out = 'bfs'", "`leave_out` is 'bfs'"),
        ("due = '11/10/2026'", "`due` is '11/10/2026'"),
        ("[late]\npercent_per_day = 10", "need `due`"),
        (LATE.replace("25", "250"), "`late.percent_per_day` is 250"),
        ("[adjustments]\n11 = { reason = 'x' }", "`adjustments.11.points` is missing"),
        ("exercises = 'wire'", "`exercises` is 'wire', but must be a list"),
        ("exercises = ['wire']", "wire, which is not a folder"),
        ("add_bonus = 'yes'", "true or false"),
        ("[late]\nadd_bonus = true", "belongs above the first"),
        (LATE + "[extensions]\n11 = 2026-10-10", "before `due`"),
        (LATE + "[extensions]\n11 = '2026-10-11T23:59+05:00'", "before `due`"),
        ("due = '2026-10-11 CST'", "`due` is"),
        ("[adjustments]\n11 = { pionts = 1 }", "Did you mean 'points'"),
        ("[adjustments]\n11 = { grade = 1, points = 1 }", "is final"),
        (LATE + "[adjustments]\n11 = { days_late = 0.5 }", "whole number"),
        ("[points", "not TOML"),
    ],
)
def test_bad_key_or_value_is_named(config, says):
    with pytest.raises(UserError, match=says):
        loaded(config)


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("2026-10-11+02:00", "2026-10-11T23:59:59+02:00"),
        ("2026-10-11 -0500", "2026-10-11T23:59:59-05:00"),
        ("2026-10-11-05:00", "2026-10-11T23:59:59-05:00"),
        ("20261011+02", "2026-10-11T23:59:59+02:00"),
        ("2026-10-11Z", "2026-10-11T23:59:59+00:00"),
        ("2026-10-11 Europe/Berlin", "2026-10-11T23:59:59+02:00"),
        ("2026-10-11 9:00 UTC+2", "2026-10-11T09:00:00+02:00"),
        ("2026-10-11T02:00", "2026-10-11T02:00:00"),
    ],
)
def test_deadline_as_typed(typed, meant):
    assert loaded(f"due = '{typed}'").policy.due.isoformat() == meant


def test_dotted_id_is_the_id():
    entries = "[extensions]\nann.b.ash = 3\n[adjustments]\nann.ash = { grade = 5 }\nann.elm = 2\n"
    policy = loaded(LATE + entries + "ben.points = 1").policy
    assert [*policy.extensions, *policy.adjustments] == ["ann.b.ash", "ann.ash", "ann.elm", "ben"]


def test_a_stored_config_opens():
    course, stored = load(ROOT / "tests/samples/config-1.toml")
    assert (course.maximum, stored.percent_per_day, stored.adjustments["4821"].points) == (
        94,
        10,
        5,
    )


@pytest.mark.parametrize("page", ["instructors", "grading-a-class", "marking", "quiz", "reference"])
def test_the_manuals_configs_open(page):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
    assert blocks
    for block in blocks:
        due = "" if "due =" in block else "due = 2026-10-11\n"
        assert loaded(due + block).policy.due
