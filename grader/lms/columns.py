"""Finds columns by their headers."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from grader.errors import UserError
from grader.lms.table import Record

EMAIL = r"e?mail(?:address|adresse)?|courriel|adressedecourriel|(?:direcciónde)?correo.*"
USERNAME = (
    r"username|benutzername|anmeldename|gebruikersnaam|nomdutilisateur|nombredeusuario"
    r"|nomed[eo]usuário|nomeutente|användarnamn|用户名|ユーザー?名"
)


@dataclass(frozen=True)
class Column:
    """A column of grades."""

    index: int
    header: str
    title: str  # the header without the id and points that the system adds
    takes_points: bool = True  # unlike a letter grade, a scheme or a calculated column


def squeeze(text: str) -> str:
    """Text without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def find(header: Record, pattern: str) -> int | None:
    """The first column whose squeezed header matches."""
    return next((i for i, cell in enumerate(header) if re.fullmatch(pattern, squeeze(cell))), None)


def find_all(header: Record, *patterns: str) -> list[int]:
    return [index for pattern in patterns if (index := find(header, pattern)) is not None]


def choose(graded: Sequence[Column], wanted: str | None) -> Column:
    """The column that was asked for; else the only one, or the only one called gridwalk."""
    columns = [column for column in graded if column.takes_points]
    named = _called(graded, wanted)
    matches = [column for column in named if column.takes_points]
    if named and not matches:
        raise takes_no_points(named[0])
    if not columns:
        raise UserError(
            "The grade sheet has no column that takes points. "
            "Create the assignment in the LMS, then download the sheet again."
        )
    if wanted is None and len(columns) == 1:
        return columns[0]
    if len(matches) == 1:
        return matches[0]
    if wanted is None:
        cause = "has several columns that could take the grades"
    else:
        cause = f"has {'several columns' if matches else 'no grade column'} called '{wanted}'"
    listed = "".join(f"\n  {column.header}" for column in matches or columns)
    raise UserError(f"The grade sheet {cause}. Pass --column NAME with one of:{listed}")


def takes_no_points(column: Column) -> UserError:
    return UserError(
        f"The grade sheet's column '{column.header}' takes no points: it holds letters, a scale "
        "or a calculated grade. Have the LMS show it as points, then download the sheet again."
    )


def _called(columns: Sequence[Column], wanted: str | None) -> list[Column]:
    if wanted is None:
        return [c for c in columns if "gridwalk" in squeeze(c.title)]
    key = squeeze(wanted)
    return (
        [c for c in columns if wanted.strip() in (c.header, c.title)]
        or [c for c in columns if key in (squeeze(c.header), squeeze(c.title))]
        or [c for c in columns if _has_words(c.header, wanted)]
    )


def _has_words(header: str, words: str) -> bool:
    """`Quiz 1` is in `Quiz 1: mazes`, but not in `Quiz 10`."""
    return re.search(rf"(?<!\w){re.escape(words.strip())}(?!\w)", header, re.I) is not None
