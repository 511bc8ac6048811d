"""The usual ways of drawing a maze."""

import pytest

from grader.errors import UserError
from grader.grids.maze_file import parse_maze
from grader.grids.mazes import FIRST_LESSON

PLAIN = "S.#.\n....\n#.#T\n"


def read(text):
    told = []
    return parse_maze(text, "maze.txt", told.append), " ".join(told)


def drawn(marks):
    return PLAIN.translate(str.maketrans("S.#T", marks))


def parted(separator, text=PLAIN):
    return "\n".join(separator.join(row) for row in text.split())


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        f"```text\n{PLAIN}```",
        "\tS.#. \n\t....\n\t#.#T",
        *map(parted, [",", ", ", ";", "\t"]),
        '"S",".","#","."\n".",".",".","."\n,,,\n"#",".","#","T"',
        'grid = ("S.#.", "....", "#.#T")\nprint(bfs(grid, (0, 0), (2, 3), Steps()))',
        '>>> grid = ("S.#.",\n...         "....",\n...         "#.#T")',
        '"S.#.",\n"....",\n"#.#T"',
        f'maze = """\n{PLAIN}"""',
        str([[*row] for row in PLAIN.split()]),
    ],
)
def test_nothing_to_guess(text):
    assert read(text) == (FIRST_LESSON, "")


@pytest.mark.parametrize(
    "text, told",
    [
        *((drawn(f"S.{wall}T"), f"{wall!r} taken for wall") for wall in "%X*\u2588"),
        *((drawn(f"{a}.#{b}"), f"{b!r} is taken for the target") for a, b in ("AB", "SE", "PG")),
        (drawn("s.#t"), "'s' is taken for the start"),
        (drawn("S01T"), "'1' taken for wall"),
        ("sep=;\nS;0.0;1.0;0\n0;0;0;0\n1;0;1;T", "'1' taken for wall"),
        (drawn("S10T"), "'0' taken for wall"),
        (drawn("2013"), "'2' is taken for the start"),
        (drawn("SOXT"), "'O' taken for open floor"),
        (parted(" ", drawn("0010")), "top left"),
        ("[[1, 1, 0, 1], [1, 1, 1, 1], [0, 1, 0, 1]]", "'1' to be open"),
        (parted(" "), "part the cells"),
        (f"My first maze\n\n{PLAIN}", "line 1"),
        (f"3 4\n{PLAIN}", "line 1"),
    ],
)
def test_a_guess_is_told(text, told):
    maze, said = read(text)
    assert maze == FIRST_LESSON and told in said


@pytest.mark.parametrize(
    "text, grid",
    [
        ("%%%%%\n%G P%\n%.%%%\n%%%%%", "#####/#. S#/#T###/#####"),
        ("+--+--+\n|S    |\n+--+  +\n|T     \n+--+--+", "#####/#S  #/### #/#T   /#####"),
        ("+--+--+\n|S    |\n+--+  +\n|T\n+--+--+", "#####/#S  #/### #/#T   /#####"),
        ("# # # #\n# S   #\n# # T #", "####/#S #/##T#"),
        ("S,,#\n,,\n#,,T", "S #/   /# T"),
        ("S--#\n#--T", "S--#/#--T"),
        ("S,,#\n,,,T", "S,,#/,,,T"),
        ("Sabc\n#deT", "Sabc/#deT"),
        ("S~~\n~~T", "S~~/~~T"),
    ],
)
def test_other_drawings(text, grid):
    assert "/".join(read(text)[0][0]) == grid


def test_beside_a_hash_any_other_mark_is_open_and_named():
    maze, told = read("S*#\n..T")
    assert maze[0] == ("S*#", "..T") and "'*' taken for open floor" in told


@pytest.mark.parametrize(
    "text, says",
    [
        ("S..\n.~T", "line 2: '~' could be wall or open floor. Write #"),
        ("SX.\n*.T", "line 1: '*', 'X' could be"),
        ("%%%%%\n%P..%\n%%%%%", "Mark the target"),
        ("S,0\nN/A,T", "line 2: a cell holds 'N/A'"),
        ("01\n11", "Mark the start"),
        ('("S..",\n ".T",\n "...")', "line 2: this row has 2 cells"),
    ],
)
def test_what_cannot_be_guessed_is_named(text, says):
    with pytest.raises(UserError) as refusal:
        read(text)
    assert says in str(refusal.value)
