"""The tables' programs get the same verdicts in the browser. `tests.evidence.browser` runs all."""

import pytest

from tests.site_verdicts import Worker, facts, native_verdicts
from tests.tables import CORRECT, TROUBLED, WRONG

pytestmark = pytest.mark.slow

UNUSUAL = ("asyncio", "thread")
NAMED = {str(entry): entry for entry in WRONG}
EDITS_RECURSE_ENDLESSLY = NAMED["find_tour/top-two"]
TROUBLES = (
    *("endless-loop", "endless-loop-in-c", "endless-recursion", "endless-allocation", "blocks"),
    *("os-exit", "noisy", "writes-on-every-descriptor", "leftover-junk", "leftover-sleep"),
)


@pytest.fixture(scope="module")
def worker(site, browser):
    with browser.new_context() as context:
        yield Worker(context, site[1], site[0])


@pytest.mark.parametrize(
    "entry", [e for e in CORRECT if any(word in e.name for word in UNUSUAL)], ids=str
)
def test_correct_program(entry, worker):
    assert {verdict["status"] for verdict in worker.verdicts(entry)} == {"passed"}


@pytest.mark.parametrize("entry", [*WRONG[::25], EDITS_RECURSE_ENDLESSLY], ids=str)
def test_wrong_program_with_its_proven_line(entry, worker, sandbox):
    native = native_verdicts(sandbox, entry, with_repairs=True)
    assert facts(worker.verdicts(entry, with_repairs=True)) == facts(native)


def test_recursion_through_c_gets_its_cause_and_place(worker):
    (verdict,) = worker.verdicts(NAMED["find_tour/visited-stays-empty"])
    assert verdict["mistake"] == "squares-never-marked"
    assert "recursed too deeply at knight.py, line 85" in verdict["message"]


@pytest.mark.parametrize("entry", [e for e in TROUBLED if e.name in TROUBLES], ids=str)
def test_troubled_program_costs_only_its_exercise(entry, worker):
    verdict, after = worker.verdicts(entry)
    assert (verdict["status"], after["status"]) == (entry.fields["status"], "passed")
    assert entry.fields.get("says", "") in " ".join(verdict["message"].split())


def test_the_browser_frees_nothing_in_the_students_interpreter(site, profile):
    """It would do so at any time, in memory that a job has replaced, and so crash the worker."""
    noting = """
        globalThis.freeing = new Set();
        const register = FinalizationRegistry.prototype.register;
        FinalizationRegistry.prototype.register = function (proxy, held, token) {
            if (held?.ptr) freeing.add(this);
            register.call(this, proxy, held, token);
        };"""
    script = next(site[0].glob("app-*/worker.js")).read_text("utf-8") + noting
    profile.route("**/worker.js", lambda r: r.fulfill(body=script, content_type="text/javascript"))
    (running,) = Worker(profile, site[1], site[0]).page.workers
    assert running.evaluate("freeing.size") == 1  # the grader's interpreter
