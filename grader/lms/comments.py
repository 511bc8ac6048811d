"""A sheet's comment cell, which a teacher and our earlier runs may both have written in."""

import html
import re
from typing import NamedTuple

_MARK = "[gridwalk]"
_SCORE = r"\w+ [\d.]+/\d+(?:\.\d+)?"
# Ours begin with the scores or the mark, and end with the mark or, from version 1, with their line.
_MARKED = re.compile(rf"(?:\b{_SCORE}(?:,\s{_SCORE})*\.|\[gridwalk\]).*?\[gridwalk\]", re.S)
_UNMARKED = re.compile(rf"\b{_SCORE}(?:,\s{_SCORE}){{2,}}\.(?P<rest>[^<\n]*)")


class Renewed(NamedTuple):
    cell: str
    withheld: bool = False  # the cell is a teacher's alone
    dropped: str = ""  # what went with an unmarked comment, and may have been a teacher's


def as_markup(comment: str, encoding: str, signed: bool) -> str:
    """A comment is shown as HTML, and a spreadsheet runs one that begins like a formula."""
    lines = "<br>".join(html.escape(line, quote=False) for line in comment.strip().splitlines())
    text = re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", " ", lines).strip()
    text = re.sub(r"\A[-=+@]", lambda sign: f"&#{ord(sign[0])};", text)
    text = text.replace(_MARK, "(gridwalk)")
    if _MARKED.match(text + _MARK):
        text = f"{text} {_MARK}"
    elif text and signed:
        text = f"{_MARK} {text} {_MARK}"
    return text.encode(encoding, "xmlcharrefreplace").decode(encoding)


def renew(cell: str, markup: str) -> Renewed:
    """The cell with our earlier comment replaced, and a teacher's words around it kept."""
    unmarked = _UNMARKED.search(cell)
    marked = _MARKED.search(cell, unmarked.start() if unmarked else 0)
    if earlier := marked or unmarked:
        rest = "" if marked else earlier["rest"].strip()
        renewed = cell[: earlier.start()] + markup + cell[earlier.end() :]
        return Renewed(renewed, dropped="" if rest in markup else rest)
    if not cell or cell == markup:
        return Renewed(markup)
    return Renewed(cell, withheld=bool(markup))
