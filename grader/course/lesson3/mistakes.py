"""The mistakes of the three searches. Most are a wrong `Order` that foretells every step."""

from collections.abc import Callable
from dataclasses import replace

from grader import Evidence, Mistakes, Trial, answers, every, patterns
from grader.course.lesson3.frontier import MANHATTAN, Order, Waiting, order_of
from grader.grids import chart_of, cost_of, ends_read_from_grid, only_large_mazes, ranks_of

Change = Callable[[Order, Trial], Order]


def _apart(e: Evidence) -> list[Trial]:
    """Return the trials that have a route of at least one move."""
    return [trial for trial in e.trials if trial.expected and len(trial.expected) > 1]


def _keeps_to(order: Order, trial: Trial) -> bool:
    """Return whether each cell was due when it was first opened. The target may come early."""
    met = {None, trial.arguments[2]}
    for cell, waiting in order.follow(trial):
        if cell is not None and cell not in met and not order.is_due(cell, waiting):
            return False
        met.add(cell)
    return True


def _first_offers(order: Order, _: Trial) -> Order:
    return replace(order, keep=lambda first, _: first)


def _meets_a_better_offer(trial: Trial) -> bool:
    """Return whether a waiting cell is offered a lower g before any step is out of order."""
    order = order_of(trial.arguments, has_costs=True)
    before: Waiting = {}
    for cell, waiting in order.follow(trial):
        if any(waiting.get(each, g) < g for each, g in before.items()):
            return True
        if cell is None or not order.is_due(cell, waiting):
            break
        before = dict(waiting)
    return False


def _repeats(trial: Trial) -> bool:
    return len({*trial.trace}) < len(trial.trace)


def mistakes_of(has_costs: bool, has_estimate: bool) -> Mistakes:
    mistake = Mistakes()

    def in_order(e: Evidence, change: Change = lambda order, _: order) -> bool:
        def fits(trial: Trial) -> bool:
            return _keeps_to(change(order_of(trial.arguments, has_costs), trial), trial)

        return every(e.with_trace, fits)

    def wrong_order(name: str, explanation: str, change: Change) -> None:
        def applies(e: Evidence) -> object:
            fits = in_order(e, change) or in_order(e, lambda o, t: _first_offers(change(o, t), t))
            is_needed = not in_order(e) and not in_order(e, _first_offers)
            return fits and is_needed and (e.first_wrong(lambda _: True) or True)

        mistake.add(name, explanation, applies)

    @mistake
    def number_for_route(e: Evidence) -> bool:
        """it returns a number. The answer is the route itself, as a list of cells."""
        return every(_apart(e), lambda t: type(t.raw) in (int, float))

    @mistake
    def more_than_the_route(e: Evidence) -> bool:
        """it returns the route together with something else. Return the list of cells alone."""
        return every(
            _apart(e),
            lambda t: not t.usable and type(t.raw) is tuple and any(map(answers.is_cells, t.raw)),
        )

    @mistake
    def route_backwards(e: Evidence) -> bool:
        """its routes run from the target to the start. Parents lead backwards, so a route that is
        read from them has to be turned round."""
        return every(
            _apart(e), lambda t: t.usable and t.answer and t.answer[0] == t.arguments[2]
        ) and any(len(trial.answer) > 2 for trial in _apart(e))

    @mistake
    def route_lacks_an_end(e: Evidence) -> bool:
        """its routes leave out the start or the target. A route includes both."""
        ends = [
            [end in trial.answer for end in trial.arguments[1:3]]
            for trial in _apart(e)
            if trial.usable and trial.answer is not None
        ]
        return len(ends) == len(_apart(e)) and not all(map(any, zip(*ends, strict=True)))

    @mistake
    def parents_in_a_loop(e: Evidence) -> bool:
        """it takes enough steps to reach the target, and then runs on without another. Does the way
        back along the parents end? It cannot if the start has been given a parent."""
        stuck = every(e.wrong, lambda t: t.ended_by("timeout", "memory"))
        return stuck and all(t.expected and t.steps >= t.case.steps[0] for t in e.wrong)

    @mistake
    def ties_not_comparable(e: Evidence) -> bool:
        """it compares two things that have no order. When two entries of a queue tie, Python goes
        on to their next items. A number that differs for each entry would settle the tie first."""
        crashed = every(e.wrong, lambda t: t.raised("'<' not supported"))
        return crashed and any(trial.answer and len(trial.answer) > 1 for trial in e.trials)

    @mistake
    def no_route_not_none(e: Evidence) -> bool:
        """its answer is wrong just when there is no route. What happens once nothing is left
        waiting? The answer is then None."""
        return e.wrong_just_when(lambda t: t.expected is None) and not any(map(_repeats, e.traced))

    @mistake
    def start_on_target(e: Evidence) -> bool:
        """it goes wrong only when the start is the target. That route is [start], in 1 step."""
        return e.fails_only_when(lambda t: t.arguments[1] == t.arguments[2])

    mistake(only_large_mazes)

    @mistake
    def steps_off_the_maze(e: Evidence) -> object:
        """it opens a wall, or a cell outside the grid. `neighbours` gives the legal moves."""

        def is_off(trial: Trial) -> bool:
            rows = dict(enumerate(trial.arguments[0]))
            return any(c < 0 or rows.get(r, "")[c : c + 1] in "#" for r, c in trial.trace)

        return next(filter(is_off, e.with_trace), False)

    @mistake
    def unreachable_cells_opened(e: Evidence) -> bool:
        """when there is no route, it goes on to open cells that cannot be reached. If every cell
        waits from the start, does the search stop once the least g is infinite?"""
        too_many = every(e.with_trace, lambda t: len({*t.trace}) > t.case.steps[1])
        return too_many and e.fails_only_when(lambda t: t.expected is None)

    @mistake
    def gives_up(e: Evidence) -> object:
        """it returns None before it has opened all the cells that it can reach. Is every new
        neighbour queued, whatever its digit? And does `return None` wait until the queue is
        empty?"""

        def is_lost(trial: Trial) -> bool:
            near = {trial.arguments[2], *chart_of(trial).linked(trial.arguments[2])}
            is_none = trial.usable and trial.answer is None
            return is_none and not trial.right_answer and near.isdisjoint(trial.trace)

        lost = next(filter(is_lost, e.with_trace), None)
        return any(trial.answer for trial in e.trials) and lost

    @mistake
    def start_not_counted(e: Evidence) -> bool:
        """its first step is not the start. The search begins there, and opening it is a step."""
        return every(e.with_trace, lambda t: t.trace[0] != t.arguments[1])

    @mistake
    def does_not_stop_at_target(e: Evidence) -> bool:
        """it goes on through the whole maze. The search should stop when it opens the target."""
        return e.counts_like(lambda t: len(ranks_of(t)))

    @mistake
    def counted_on_enqueue(e: Evidence) -> bool:
        """it counts all the cells beside an opened one, straight away. Are cells counted when they
        are queued? Those still waiting at the end are no steps."""

        def counts_frontier(trial: Trial) -> bool:
            on_the_route = (trial.answer or ())[:-1]
            return all({*chart_of(trial).linked(cell)} <= {*trial.trace} for cell in on_the_route)

        too_many = [t for t in e.with_trace if len({*t.trace}) > t.case.steps[1]]
        return not e.wrong and len(too_many) > 5 and all(map(counts_frontier, e.with_trace))

    if has_estimate:

        @mistake
        def better_offer_lost(e: Evidence) -> bool:
            """it goes wrong only after a cell that is waiting has been offered a cheaper way. Does
            that cell get the new g, the new parent, and a new place in the queue? Dijkstra may keep
            first offers here, but A* does not open cells in order of g."""
            return every(e.with_trace, lambda t: _meets_a_better_offer(t) and not _repeats(t))

        wrong_order(
            "estimate-ignored",
            "it opens cells in order of g alone, as Dijkstra does. The queue's order is g + h.",
            lambda order, _: replace(order, h=lambda _: 0),
        )
        wrong_order(
            "own-estimate",
            "it opens cells as if h were always the Manhattan distance. Call the `estimate` that "
            "is passed in, which may be another.",
            lambda _, t: order_of((*t.arguments[:3], MANHATTAN), has_costs),
        )
        wrong_order(
            "estimate-alone",
            "it opens the cell with the least h, whatever it cost to get there. That is greedy "
            "search. A* adds g.",
            lambda order, _: replace(order, move=lambda *_: 0),
        )
        wrong_order(
            "estimates-pile-up",
            "it opens cells as if the h of every cell on the way were added up. Is f taken from "
            "the queue and used as g? Only g is passed on to the next cell.",
            lambda o, _: Order(lambda cell, to: o.move(cell, to) + o.h(to), lambda _: 0),
        )
        wrong_order(
            "oldest-first",
            "it opens cells wave by wave, as breadth-first search does. The queue has to give the "
            "cell with the least f, and not the oldest.",
            lambda *_: Order(lambda *_: 1, lambda _: 0),
        )
    if has_costs:
        wrong_order(
            "costs-ignored",
            "it opens cells as if every move cost 1. Is the digit of the cell that is entered "
            "added to g? And does the queue give the cheapest cell, or the oldest?",
            lambda _, t: order_of(t.arguments, has_costs=False),
        )
        wrong_order(
            "cost-of-the-cell-left",
            "it opens cells as if a move cost the digit of the cell that it leaves. A move costs "
            "that of the cell that it enters.",
            lambda o, t: replace(o, move=lambda cell, _: cost_of(cell, t.arguments[0])),
        )
        wrong_order(
            "costs-not-added-up",
            "it opens cells as if g were the cost of the last move alone. It is the cost of the "
            "whole way from the start.",
            lambda o, _: Order(lambda *_: 0, lambda cell: o.move(cell, cell) + o.h(cell)),
        )
    else:
        wrong_order(
            "costs-heeded",
            "it opens the cheapest cell first. This route has the fewest cells, whatever the "
            "digits.",
            lambda _, t: order_of(t.arguments, has_costs=True),
        )

    @mistake
    def repeats_counted(e: Evidence) -> object:
        """it counts a cell that it has opened before. A cell can be in the queue more than once,
        and only the first time that it comes out is a step. Are the others skipped?"""
        return in_order(e) and every(e.with_trace, _repeats)

    @mistake
    def stops_on_enqueue(e: Evidence) -> bool:
        """it stops as soon as the target is beside an opened cell. The target has to wait its turn
        in the queue: the search ends when it is opened."""

        def stops_beside_it(trial: Trial) -> bool:
            target = trial.arguments[2]
            cells = [cell for cell in trial.trace if cell != target]
            beside = [cell for cell in cells if target in chart_of(trial).linked(cell)]
            return beside == cells[-1:]

        too_soon = any(trial.steps < trial.case.steps[0] - 1 for trial in e.with_trace)
        return too_soon and in_order(e) and all(map(stops_beside_it, e.with_trace))

    @mistake
    def target_not_counted(e: Evidence) -> bool:
        """it finds the target, but does not count it. Opening the target is a step too: is it
        counted before the `return`?"""
        one_short = every(e.failing, lambda t: t.expected and t.steps == t.case.steps[0] - 1)
        return one_short and every(e.with_trace, lambda t: t.arguments[2] not in t.trace)

    mistake(ends_read_from_grid)

    @mistake
    def opened_cells_for_route(e: Evidence) -> bool:
        """it returns all the cells that it opened. The route is only those that lead to the
        target: which cell was each one found from?"""
        wrong = [trial for trial in e.with_trace if trial.expected and not trial.right_answer]
        return every(wrong, lambda t: t.answer == t.trace)

    @mistake
    def wrong_parents(e: Evidence) -> bool:
        """it opens the right cells in the right order, but the route is not the best way through
        them. Does a cell get a new parent whenever a better way to it turns up, and at no other
        time? And where does the way back along the parents end?"""
        return e.search_is_right() and in_order(e) and all(t.expected and t.answer for t in e.wrong)

    @mistake.asks(
        {"makes a stack": patterns.STACK, "A heap": "heap|PriorityQueue", "its f": r"estimate\("}
    )
    def out_of_order(e: Evidence) -> bool:
        """it opens a cell while a better one is still waiting. Which cell does the queue give
        next? Taking from the end that you add to makes a stack. Is a cell ranked by its f, which is
        its own g plus `estimate(cell, target)`, just as that is returned? A heap compares the first
        item of its entries, and stays in order only if nothing else changes it."""

        def connected(trial: Trial) -> bool:
            return _keeps_to(Order(lambda *_: 0, lambda _: 0), trial)

        return every(e.with_trace, connected) and not in_order(e)

    return mistake
