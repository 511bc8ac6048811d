"""Numbers as a sheet spells them."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

_NUMBER = re.compile(
    r"(?P<whole>[0-9]{1,9}|[0-9]{1,3}(?:[., '\xa0\u202f][0-9]{3}){1,2})"
    r"(?:(?P<mark>[.,])(?P<fraction>[0-9]{1,20}))?"
)


def parse_number(text: str) -> Decimal | None:
    """`10`, `10.5`, `10,50` or `1,000.00`. A single comma or point is the decimal mark."""
    found = _NUMBER.fullmatch(text)
    if found is None:
        return None
    return Decimal(f"{re.sub(r'[^0-9]', '', found['whole'])}.{found['fraction'] or 0}")


def may_be_thousands(text: str) -> bool:
    return re.fullmatch(r"[1-9][.,][0-9]00", text) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that has one."""
    marks = (found["mark"] for found in map(_NUMBER.fullmatch, cells) if found)
    return next(filter(None, marks), None)


def scale(total: float, out_of: float, maximum: Decimal) -> Decimal:
    """To two decimals, which every system keeps; rounding never passes the maximum."""
    exact = Decimal(str(total)) * maximum / Decimal(str(out_of))
    rounded = exact.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return min(rounded, maximum) if total <= out_of else rounded


def spell(number: Decimal, mark: str) -> str:
    return f"{number.normalize() + 0:f}".replace(".", mark)
