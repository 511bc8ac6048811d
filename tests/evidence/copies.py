"""How many disguised copies are flagged, and how many pairs of independent submissions.

    python -m tests.evidence.copies [--compare50 PYTHON] [--scale]

compare50 cannot be installed beside nbgrader, so it is run by the Python of another environment.
"""

import argparse
import io
import json
import random
import resource
import subprocess
import tempfile
import time
from functools import partial
from itertools import combinations
from pathlib import Path

from copydetect import CodeFingerprint, compare_files
from copydetect.utils import get_token_coverage

from grader.classroom.similar.authors import authors_of
from grader.classroom.similar.search import search
from grader.classroom.store import open_store
from grader.intake.files import Files
from grader.lms.handins import Handin
from tests.evidence.disguises import COURSE, disguised, independent_work, one_authors_work

_COMPARE50 = """
import json, pathlib, sys
import compare50
from compare50 import _api, passes
from compare50._data import Preprocessor
_api.Executor = _api.FauxExecutor
read = Preprocessor(passes.structure.preprocessors)
scores = []
with _api.progress_bar("", disable=True):
    for file in sys.argv[2:]:
        found = {p.name: compare50.Submission(p, [file], preprocessor=read)
                 for p in sorted(pathlib.Path(sys.argv[1]).iterdir())}
        stubs = set(found.pop("stubs").files)
        for s in passes.structure.comparator.score(list(found.values()), [], stubs):
            scores.append([s.sub_a.path.name, s.sub_b.path.name, s.score])
print(json.dumps(scores))
"""


def handin(student, work, **more):
    files = Files({file: text.encode() for file, text in work.items()})
    return Handin(student, student, None, False, (), (), lambda: files, **more)


def findings(works, folder):
    with open_store(Path(folder), COURSE) as store:
        return search(store, COURSE, authors_of([handin(*each) for each in works.items()], []))


def with_copies(honest):
    """A class in which each is copied thrice, and the pairs that make each kind of copy."""
    works, copies = dict(honest), {}
    others = iter(one_authors_work(2 * len(honest)).values())
    for name, work in honest.items():
        chance = random.Random(name)
        for kind, files in {"both": list(work), **{file: [file] for file in work}}.items():
            own = {} if kind == "both" else next(others)
            works[f"{name} {kind}"] = own | {file: disguised(work[file], chance) for file in files}
            copies.setdefault(kind, []).append(frozenset([name, f"{name} {kind}"]))
    return works, copies


def every_pair(names):
    return [frozenset(pair) for pair in combinations(names, 2)]


def gridwalk_scores(works, wanted=None):
    with tempfile.TemporaryDirectory() as folder:
        pairs = findings(works, folder).pairs
    return {frozenset([p.a.handin.student, p.b.handin.student]): p.share for p in pairs}


def copydetect_scores(works, wanted):
    """Its defaults, with the stubs as boilerplate. It flags a pair by the larger of two shares."""

    def read(file, text, given=frozenset()):
        # Its own `boilerplate` argument raises IndexError on stubs that repeat themselves.
        found = CodeFingerprint(file, 25, 1, fp=io.StringIO(text))
        found.hashes -= given
        places = {each: found.hash_idx[each] for each in found.hashes}
        found.token_coverage = get_token_coverage(places, found.k, len(found.filtered_code))
        return found

    given = {found for each in COURSE.stubs.items() for found in read(*each).hashes}
    prints = {name: {f: read(f, text, given) for f, text in works[name].items()} for name in works}
    return {
        frozenset([a, b]): max(max(compare_files(prints[a][f], prints[b][f])[1]) for f in prints[a])
        for a, b in wanted
    }


def compare50_scores(python, works, wanted):
    """Its `structure` pass, a file at a time, with the stubs as distribution code."""
    with tempfile.TemporaryDirectory() as folder:
        for name, work in (works | {"stubs": COURSE.stubs}).items():
            Path(folder, name).mkdir()
            for file, text in work.items():
                Path(folder, name, file).write_text(text, "utf-8")
        printed = subprocess.check_output([python, "-c", _COMPARE50, folder, *COURSE.stubs])
    return {frozenset([a, b]): n for a, b, n in sorted(json.loads(printed), key=lambda s: s[2])}


def measure(tool, scores_of, tuned):
    """A tool that is not yet tuned gets the lowest limit that passes 199 in 200 tuning pairs."""
    everyone, limit = list(independent_work().items()), 0
    for half, honest in {"tuning": dict(everyone[::2]), "held out": dict(everyone[1::2])}.items():
        works, copies = with_copies(honest)
        kinds = copies | {"independent": every_pair(honest)}
        scores = scores_of(works, [pair for pairs in kinds.values() for pair in pairs])
        if half == "tuning" and not tuned:
            chance = sorted((scores.get(pair, 0) for pair in kinds["independent"]), reverse=True)
            limit = chance[len(chance) // 200]
        counts = (
            f"{kind} {sum(scores.get(pair, 0) > limit for pair in pairs)}/{len(pairs)}"
            for kind, pairs in kinds.items()
        )
        print(f"{tool}, {half}: {', '.join(counts)}", flush=True)


def scale():
    """Everyone has the same code, each with a comment of their own, so that each is parsed."""
    work = independent_work()["plain-1+plain-1"]
    for size in (300, 3000):
        works = {f"s{n}": {f: f"{text}# {n}\n" for f, text in work.items()} for n in range(size)}
        with tempfile.TemporaryDirectory() as folder:
            for run in ("first run", "rerun"):
                start = time.process_time()
                pairs = len(findings(works, folder).pairs)
                seconds = time.process_time() - start
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
                print(f"{size}, {run}: {pairs} pairs, {seconds:.1f} CPU s, {peak} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compare50", metavar="PYTHON", help="a Python that has compare50")
    parser.add_argument("--scale", action="store_true", help="time 300 and 3,000 students instead")
    options = parser.parse_args()
    if options.scale:
        return scale()
    measure("gridwalk", gridwalk_scores, tuned=True)
    for title, works in {"all": independent_work(), "one author's": one_authors_work(35)}.items():
        print(f"gridwalk, {title}: {len(gridwalk_scores(works))}/{len(every_pair(works))} pairs")
    measure("copydetect alone", copydetect_scores, tuned=False)
    if options.compare50:
        measure("compare50 alone", partial(compare50_scores, options.compare50), tuned=False)


if __name__ == "__main__":
    main()
