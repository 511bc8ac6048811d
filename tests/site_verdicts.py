"""A program's verdicts from the site's own worker, and from `check`'s engine, to be compared."""

import json

from grader.engine.checking import proven
from grader.feedback.data import as_data
from tests.grading import grading_of
from tests.site_visit import PATIENCE_MILLISECONDS
from tests.tables import TROUBLED

FACTS = ("status", "score", "parts", "mistake", "stand_ins", "reading", "where")
_START = """async () => {
    const page = new DOMParser().parseFromString(await (await fetch("..")).text(), "text/html");
    const { Grader } = await import(new URL("grader.js", location.href));
    const course = JSON.parse(page.getElementById("course").textContent);
    window.grader = new Grader(course, { onLoading() {}, onPrinted() {} });
    await grader.load();
}"""


def exercises_of(entry):
    """After a troubled one comes another, which must not suffer from it."""
    return [entry.exercise, "waves"] if entry in TROUBLED else entry.graded


class Worker:
    """With no page around it, since the tables have hundreds of programs."""

    def __init__(self, context, address, folder):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MILLISECONDS)
        self.page.goto(f"{address}{next(folder.glob('app-*')).name}/licences.txt")
        self.page.evaluate(_START)

    def ask(self, what, **details):
        # As JSON text, which keeps the files in their order.
        asking = "([what, details]) => grader.ask(what, JSON.parse(details))"
        return self.page.evaluate(asking, [what, json.dumps(details)])

    def verdicts(self, entry, with_repairs=False):
        work = {name: data.decode() for name, data in entry.files.items()}
        what = "prove" if with_repairs else "check"
        return [self.ask(what, work=work, id=id)["verdict"] for id in exercises_of(entry)]


def native_verdicts(sandbox, entry, with_repairs=False):
    grading = grading_of(sandbox, entry.files)
    results = [grading.result([id]) for id in exercises_of(entry)]
    if with_repairs:
        results = [proven(grading, result) for result in results]
    return json.loads(json.dumps([as_data(result)["exercises"][0] for result in results]))


def facts(verdicts):
    return {(verdict["id"], fact): verdict[fact] for verdict in verdicts for fact in FACTS}
