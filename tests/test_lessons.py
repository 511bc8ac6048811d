"""Every figure in the lessons is true. test_reference.py ties `published` to the solutions."""

import doctest
import re
from collections import deque
from dataclasses import replace

import pytest

from grader.config import builtin
from grader.config.courses import default_course
from grader.course import EXERCISES
from grader.course.lesson2 import published
from grader.course.lesson2.pruned_search import search
from grader.feedback.lesson import as_html, for_terminal
from grader.grids.boards import squares
from grader.grids.mazes import FIRST_LESSON, open_maze
from grader.grids.movement import MOVES
from tests.commands import called, checked
from tests.conftest import write_files
from tests.lesson_texts import FIRST, SECOND, THIRD, blocks, figure, row, says, table_rows
from tests.reference import reference, run
from tests.tables import SOLUTIONS

GRID, START, TARGET = FIRST_LESSON


def test_first_lesson():
    waves = reference.waves(GRID, START)
    rows = [row(n, " ".join(map(str, sorted(wave)))) for n, wave in enumerate(waves)]
    distance, queue = {START: 0}, deque([START])
    while (cell := queue.popleft()) != TARGET:
        new = [other for other in reference.neighbours(cell, GRID) if other not in distance]
        distance |= dict.fromkeys(new, distance[cell] + 1)
        queue += new
        rows.append(row(cell, distance[cell], " ".join(map(str, queue))))
    rows.append(row(TARGET, distance[TARGET], "`T` is opened: stop"))
    assert table_rows(FIRST) == rows
    assert says(FIRST, f"That is {len(rows) - len(waves)} steps")

    for words in ("A maze with a start", "The same waves", "the same run"):
        assert figure(FIRST, words) == [GRID]
    moves = distance[TARGET]
    assert says(FIRST, f"`T` is {moves} moves away")
    assert says(
        FIRST, f"makes {moves} moves and so has {run(reference.bfs, *FIRST_LESSON)[0]} cells"
    )
    assert says(FIRST, f"it is still {run(reference.bfs, *open_maze(3, 4))[0] - 1} moves")
    shrinks = next(n for n in range(1, len(waves)) if len(waves[n]) < len(waves[n - 1]))
    assert says(FIRST, f"The wave at {shrinks} moves is the first to shrink")


def pruned(rule):
    def steps(board, start):
        return search(board, (start,), MOVES, lambda tour: rule(tour[-1], set(tour), board))[1]

    return sum(steps((4, 4), start) for start in squares((4, 4))), steps((5, 5), (0, 0))


def cannot_be_entered(square, visited, board):
    free = set(squares(board)) - visited
    return any(not reference.knight_moves(other, visited - {square}, board) for other in free)


def test_second_lessons_tables():
    assert table_rows(SECOND) == [
        *(row(f"{n}x{n}", *figures) for n, figures in published.TWO_MODELS.items()),
        row("open", published.TWO_MODELS[5][3]),
        row("centre walled", published.RATIO_WITH_CENTRE_WALLED),
        row("corridor", published.RATIO_IN_A_CORRIDOR),
        *(
            row(f"{n}x{n}", str(tally).strip("{}"), published.THROUGH_EVERY_CELL[n])
            for n, tally in published.PATHS_BY_LENGTH.items()
        ),
        *(row(f"5x5 {start}", *steps) for start, steps in published.ORDERING.items()),
        row("4x4, all starts", published.NO_TOUR, published.NO_TOUR),
        *(row(f"{r}x{c} {start}", n) for (start, (r, c)), n in published.BACKTRACKING.items()),
        row("none", *pruned(lambda *_: False)),
        row("some free square can no longer be entered", *pruned(cannot_be_entered)),
        row("that, or two free squares must each be the last", *pruned(reference.dead_end)),
    ]


def partial_paths(side):
    """The oracle's steps, counted by sharing work between paths that have the same future."""
    grid, start, target = open_maze(side, side)
    index = {cell: n for n, cell in enumerate(squares((side, side)))}
    links = [sum(1 << index[n] for n in reference.neighbours(cell, grid)) for cell in index]
    columns = sum(1 << n for (_, c), n in index.items() if c)
    known = {}

    def count(at, free):
        if at == index[target]:
            return 1
        reach, grown = 0, links[at] & free
        while grown != reach:
            reach = grown
            sideways = (reach << 1 & columns) | (reach & columns) >> 1
            grown = reach | (sideways | reach << side | reach >> side) & free
        if (at, reach) not in known:
            ways = [
                n
                for n in (at - side, at - 1, at + 1, at + side)
                if n >= 0 and (links[at] & reach) >> n & 1
            ]
            known[at, reach] = 1 + sum(count(n, reach & ~(1 << n)) for n in ways)
        return known[at, reach]

    return count(index[start], (1 << side * side) - 2)


def test_second_lessons_sentences():
    _, oracle, bfs, ratio, shortest = published.TWO_MODELS[5]
    assert partial_paths(5) == oracle
    ratios = [natural // ordered for natural, ordered in published.ORDERING.values()]
    orders = reference.knight_moves, reference.warnsdorff_order
    tours = [
        [run(reference.find_tour, s, (5, 5), o)[0] for o in orders] for s in published.ORDERING
    ]
    walks = [path for path, _ in EXERCISES["verify_tour"].lesson_inputs()]
    for sentence in (
        f"BFS takes {bfs} steps",
        f"works {ratio} times as hard",
        f"would take it {partial_paths(6)} steps",
        f"the shortest length on 5x5 is {shortest}",
        f"that {published.PATHS_BY_LENGTH[5][shortest]} paths have that length",
        f"that {published.THROUGH_EVERY_CELL[5]} go through every cell",
        f"from {min(ratios)} to {max(ratios)}",
        f"From {sum(a != b for a, b in tours)} of these {len(tours)} starts",
        f"a walk of {max(map(len, walks))} squares over 4x4",
        f"none of the {published.NO_TOUR} steps",
    ):
        assert says(SECOND, sentence), sentence


def test_every_exercise_has_its_section_and_every_answer_its_prediction():
    for number in builtin.numbers():
        lesson = builtin.lesson(number)
        for exercise in lesson.exercises:
            assert f"## Exercise {exercise.number}: `{exercise.id}`" in lesson.text
        marks = re.findall(r"Predict(?=:)|(?<=<)details(?=>)", lesson.text)
        assert re.fullmatch("(Predictdetails)+", "".join(marks))


@pytest.mark.parametrize("command", ["lesson", "show bfs"])
def test_every_front_says_how_the_files_were_read(tmp_path, command):
    write_files(
        tmp_path,
        {"maze.py": f"{SOLUTIONS['maze.py'].split('def path_oracle')[0]}\nthis does not parse\n"},
    )
    (note,) = checked("--only", "bfs", cwd=tmp_path)["notes"]
    assert note in " ".join(called(*command.split(), cwd=tmp_path, code=0).stdout.split())


def defined(code=None):
    names = {}
    exec(code or "\n".join(blocks(SECOND, "python")), names)
    return names


@pytest.mark.parametrize("text", [FIRST, SECOND, THIRD], ids=["1", "2", "3"])
def test_every_example_prints_what_it_shows(text):
    session = "\n".join(blocks(text, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, defined(), "lesson", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried) == (0, text.count("\n>>> "))


def test_no_example_is_an_answer():
    code = "\n".join(blocks(FIRST + SECOND + THIRD, "(?:python|pycon)"))
    assert not re.search(rf"\b(steps|MOVES|board|{'|'.join(builtin.ids())})\b", code)


def test_the_pictures_of_backtracking_are_of_its_code():
    names, calls, changes, found = defined(), [], [], []
    extend = names["extend"]
    names["extend"] = lambda word, found: (calls.append("".join(word)), extend(word, found))

    class Word(list):
        def append(self, letter):
            super().append(letter)
            changes.append(f"choose {letter} [{' '.join(self)}]")

        def pop(self):
            changes.append(f"undo {super().pop()} [{' '.join(self)}]")

    names["extend"](Word(), found)
    tree, trace = blocks(SECOND, "text")
    for line, word in zip(tree.splitlines()[1:], calls[1:], strict=True):
        goes_on = any(other[:-1] == word for other in calls)
        note = "found" if word in found else "" if goes_on else "dead end"
        assert line[3 * len(word) - 3 :].split() == ["+-", word, *note.split()]
    first_find = next(n for n, change in enumerate(changes) if " ".join(found[0]) in change)
    assert trace.split() == " ".join(changes[: first_find + 1]).split()
    assert says(SECOND, f"{len(calls)} calls for {len(found)} words")

    word, found = [], []
    defined(blocks(SECOND, "python")[0].replace("word.pop()", "pass"))["extend"](word, found)
    assert not found
    assert says(SECOND, f"None at all. After the dead end, `word` stays `[{' '.join(word)}]`")


def test_the_knights_moves_are_numbered_in_order():
    marks = {move: str(n) for n, move in enumerate(MOVES, 1)} | {(0, 0): "N"}
    drawn = ["".join(marks.get((r, c), ".") for c in range(-2, 3)) for r in range(-2, 3)]
    assert figure(SECOND, "The knight's moves") == [tuple(drawn)]
    assert says(SECOND, f"1 is {MOVES[0]} and {len(MOVES)} is {MOVES[-1]}")


@pytest.mark.parametrize("name", ["2", "find_tour", "exercises/lesson-2.md"])
def test_the_terminal_hides_answers_until_asked(tmp_path, name):
    hidden = called("lesson", name, cwd=tmp_path, code=0).stdout
    assert "gridwalk lesson 2 --answers" in hidden and "90111" not in hidden
    shown = called("lesson", name, "--answers", cwd=tmp_path, code=0).stdout
    assert "90111" in shown and "\u2026" not in shown


def test_a_students_file_has_its_answers_at_the_end(tmp_path):
    called("init", tmp_path, code=0)
    lesson, answers = (tmp_path / "lesson-2.md").read_text().split("## Answers")
    assert not table_rows(lesson) and table_rows(answers) == table_rows(SECOND)
    assert lesson.count("(#answers)") == answers.count("<details>") == SECOND.count("Predict:")


def test_work_in_a_folder_named_as_a_lesson_keeps_its_tables(tmp_path):
    write_files(tmp_path, {"1/maze.py": (builtin.STUBS / "maze.py").read_text()})
    assert "moves from S" in called("lesson", "1", cwd=tmp_path, code=0).stdout


@pytest.mark.parametrize(
    "words, message",
    [
        ("3", "The lessons are 1, 2"),
        ("bsf", "Did you mean bfs?"),
        ("--answers", "need a lesson"),
        ("1 --html maze.py", "ends in .html"),
        ("1 --plot a.png", "name no lesson"),
    ],
)
def test_wrong_call(tmp_path, words, message):
    assert message in called("lesson", *words.split(), cwd=tmp_path, code=2).stderr


def test_an_own_lessons_text_stays_text():
    lesson = "<script>\x1b[2J\n\n```\n<details>code\n```\n<details>\nsecret</details>"
    lesson = replace(default_course().lessons[0], text=lesson)
    html, terminal = as_html(lesson), for_terminal(lesson, "ask")
    assert "<script>" not in html and html.count("<details>") == 1
    assert "<details>code" in terminal and "secret" not in terminal and "\x1b" not in terminal


def test_the_page_opens_an_answer_by_keyboard_on_a_phone(browser, tmp_path):
    called("lesson", "2", "--html", "lesson.html", cwd=tmp_path, code=0)
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.goto((tmp_path / "lesson.html").as_uri())
        assert "90111" not in page.inner_text("body")
        for summary in page.locator("summary").all():
            summary.press("Enter")
        assert "90111" in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
