"""What is graded, and on which inputs. Students get this file, so it must hold no solution."""

from grader import Exercise, Mistakes, answers

find_mistakes = Mistakes()


@find_mistakes
def misses_the_target(evidence):
    """it returns None for a target that is in the list. Is any item ruled out too soon?"""
    return evidence.each_wrong(lambda trial: trial.answer is None)


class Search(Exercise):
    """What the two exercises share."""

    file = "searching.py"
    points = 10
    step_points = 4
    step_is = "a comparison with an item"

    def fixed_inputs(self, rng):
        """Return the edge cases, and lists on which a scan takes too many steps."""
        short = [[], [2], [2, 4], [2, 2, 2], [2, 4, 4, 6]]
        long = [list(range(40)), list(range(500)), [20] * 500]
        return [
            *((items, target) for items in short for target in range(1, 8)),
            *((items, target) for items in long for target in (-1, 0, 20, 39, 333, 499, 500)),
        ]

    def draw(self, rng):
        items = sorted(rng.randint(-20, 20) for _ in range(rng.randint(1, 30)))
        return items, rng.choice(items) + rng.randint(-1, 1)

    def step_range(self, arguments, steps):
        """Allow four comparisons for each halving, so that every way to write it passes."""
        items, _ = arguments
        return min(len(items), 1), 4 * (len(items).bit_length() + 1)


class Find(Search):
    id = "find"
    returns = "an index, or None"
    mistakes = find_mistakes
    hints = (
        "If the middle item is less than the target, where can the target still be?",
        "Keep the first and the last index that could hold it, and go on until they cross.",
    )

    def read(self, answer):
        return answers.optional_number(answer)

    def accepts(self, arguments, answer, expected):
        """Any index of the target is right, not only the solution's."""
        items, target = arguments
        if expected is None:
            return answer is None
        return answer in range(len(items)) and items[answer] == target


class CountBelow(Search):
    id = "count_below"
    returns = "a whole number"
    hints = (
        "The answer is also an index. Which item stands there?",
        "An item that equals the target does not end the search: there may be more to its left.",
    )

    def read(self, answer):
        return answers.number(answer)


EXERCISES = [Find(), CountBelow()]
