"""The edits that beginners' programs need are on offer, at a cost that the search can reach."""

import pytest

from grader.engine.repair.catalogue import edits_of
from grader.engine.repair.evidence import idle_parts
from grader.engine.repair.questions import question
from grader.engine.repair.scope import Error, Seen

SHAPES = {
    **dict.fromkeys(("marks", "kept"), "list of int"),
    **dict.fromkeys(("mark", "at", "most", "total"), "int"),
    **dict.fromkeys(("row", "best"), "tuple of str"),
    **{"rows": "tuple of tuple of str", "name": "str", "is_late": "function"},
}


def program(body):
    return "def f(marks, rows, most, name):\n" + "\n".join(f"  {row}" for row in body.split("|"))


def edits(body, error=""):
    """The error is raised in the first line of the body."""
    raised = Error(error, 2, "".join(error.split("'")[1:2])) if error else None
    return list(edits_of(program(body), Seen(SHAPES, frozenset(), "", {}, raised)))


@pytest.mark.parametrize(
    "kind, wrong, right, error",
    [
        (
            "empty-input",
            "return marks[0]",
            "if not marks:|  return 0|return marks[0]",
            "IndexError",
        ),
        ("empty", "kept = [marks[0]]", "kept = []", "IndexError"),
        ("emptiness", "return rows == []", "return not rows", ""),
        ("logic", "return name == 'a' or 'b'", "return name == 'a' or name == 'b'", ""),
        ("wrapping", "kept = kept + mark", "kept = kept + [mark]", "TypeError"),
        ("wrapping", "rows += (row)", "rows += (row,)", ""),
        ("call", "marks.pop", "marks.pop()", ""),
        ("call", "return not is_late", "return not is_late(name, rows)", ""),
        ("call-or-index", "return marks(0)", "return marks[0]", "not callable"),
        ("call-or-index", "marks.pop[0]", "marks.pop(0)", "not subscriptable"),
        ("in-place", "return marks.reverse()", "return marks[::-1]", ""),
        ("in-place", "return marks.remove(0)", "marks.remove(0)|return marks", ""),
        ("in-place", "kept.append(marks.remove(0))", "kept.append(0)|marks.remove(0)", ""),
        ("unused", "return print(total)", "return total", ""),
        ("unused", "name.strip()", "name = name.strip()", ""),
        ("unordered", "return list(set(marks))", "return list(dict.fromkeys(marks))", ""),
        ("direction", "marks.sort()", "marks.sort(reverse=True)", ""),
        ("how-many", "return kept", "return kept[:most]", ""),
        ("part", "return row > best", "return row[1] > best[1]", ""),
        ("positions", "marks.pop(mark)", "marks.remove(mark)", ""),
        ("positions", "for at in most:|  g()", "for at in range(most):|  g()", ""),
        ("positions", "for at in marks:|  g()", "for at in range(len(marks)):|  g()", ""),
        ("whose-method", "return count(marks, 0)", "return marks.count(0)", "NameError"),
        ("swap", "at = mark|mark = at", "at, mark = mark, at", ""),
        ("hidden", "sum = sum(marks)", "the_sum = sum(marks)", "UnboundLocalError"),
        ("name", "return len(scores) + scores[0]", "return len(marks) + marks[0]", "NameError"),
        ("not-advanced", "while most:|  g()", "while most:|  g()|  most -= 1", ""),
        ("guard", "row = g()|g(row)", "row = g()|if row[0] == name:|  g(row)", ""),
        (
            "first-value",
            "for mark in marks:|  total += mark",
            "total = 0|for mark in marks:|  total += mark",
            "UnboundLocalError: variable 'total'",
        ),
        (
            "indent",
            "for mark in marks:|  if mark:|    return 1|  else:|    return 0",
            "for mark in marks:|  if mark:|    return 1|return 0",
            "",
        ),
    ],
)
def test_a_beginners_slip_has_its_edit(kind, wrong, right, error):
    found = (edit for edit in edits(wrong, error) if edit.text == program(right))
    cheapest = min(found, key=lambda edit: edit.cost)
    assert (cheapest.kind, cheapest.cost < 2.5) == (kind, True)
    assert "?" in question(cheapest)


def test_no_edit_leaves_pass_as_a_body_or_gives_false_for_a_number():
    body = "for mark in marks:|  if mark > most:|    return mark|  else:|    return None"
    texts = [edit.text for edit in edits(body, "IndexError")]
    assert any("return 0" in text for text in texts)
    assert not [text for text in texts if "pass" in text or "False" in text]


@pytest.mark.parametrize(
    ("line", "count"),
    [("total = total", 1), ("at == at", 1), ("x = at - at", 1), ("total = most - at", 0)],
)
def test_a_line_that_is_switched_off_by_equal_sides_is_idle(line, count):
    assert idle_parts(line) == count
