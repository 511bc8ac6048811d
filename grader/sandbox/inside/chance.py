"""Make every source of random numbers give the same ones on each run."""

import os
import random
import re
import sys
from collections.abc import Mapping
from functools import cache
from types import FrameType
from typing import Any

_CLOCK = (
    r"\b(?:time|perf_counter|monotonic|process_time|now|utcnow|today|localtime|gmtime|getpid)"
    r"(?:_ns)?\(\)"
)
_ASSIGNMENT = re.compile(r"\b(\w+)(?:: *\w+)? *=(?!=)(.*)")

_seed = random.Random.seed
_entropy = random.Random(1)  # takes the place of the system's


def restart() -> None:
    """Begin the same numbers again, so that a call does not depend on those before it."""
    random.seed(0)
    _entropy.seed(1)


def fix(lines: Mapping[tuple[str, int], str]) -> None:
    """Replace the system's entropy, and any seed that these lines take from the clock.

    Other seeds keep their meaning, since an exercise may ask for the numbers of a given seed.
    """

    @cache
    def clock_lines() -> set[tuple[str, int]]:
        code = {place: line.partition("#")[0] for place, line in lines.items()}
        pattern = _CLOCK
        for line in code.values():
            if (found := _ASSIGNMENT.search(line)) and re.search(pattern, found[2]):
                pattern += rf"|\b{found[1]}\b"
        return {place for place, line in code.items() if re.search(pattern, line)}

    def from_the_clock(frame: FrameType | None) -> bool:
        while frame and (frame.f_code.co_filename, frame.f_lineno) not in lines:
            frame = frame.f_back
        return frame is not None and (frame.f_code.co_filename, frame.f_lineno) in clock_lines()

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is None or from_the_clock(sys._getframe()):
            a = _entropy.getrandbits(64)
        _seed(self, a, version)

    vars(os)["urandom"] = vars(random)["_urandom"] = _entropy.randbytes
    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
