"""A program that draws random numbers gets the same result on every run."""

import random

from tests.grading import appended, graded

DRAWS = """
import datetime, os, random, secrets, time, uuid
EARLY = random.Random()
def neighbours(cell, grid):
    drawn = [EARLY.random(), random.SystemRandom().random(), secrets.token_hex(4)]
    drawn += [os.urandom(4).hex(), uuid.uuid4().hex]
    random.seed()
    drawn.append(random.random())
    random.seed(time.time())
    drawn.append(random.random())
    moment = datetime.datetime.now()
    seed = moment.microsecond % 1000
    drawn.append(random.Random(seed).random())
    print(*drawn)
    print(random.Random(42).random())
"""


def test_every_source_repeats_and_a_given_seed_keeps_its_numbers(sandbox):
    first, second = (
        graded(sandbox, appended("maze.py", DRAWS), ["neighbours"])["neighbours"].details.printed
        for _ in range(2)
    )
    assert first == second
    assert len(set(first.split())) == 9
    assert float(first.split()[-1]) == random.Random(42).random()


def test_a_right_program_that_shuffles_passes(sandbox):
    source = """
import random
in_order = neighbours
def neighbours(cell, grid):
    cells = list(in_order(cell, grid))
    random.SystemRandom().shuffle(cells)
    return cells
"""
    assert graded(sandbox, appended("maze.py", source), ["neighbours", "bfs"]).passed
