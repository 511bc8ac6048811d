"""People's and teams' names, as downloads and sheets spell them."""

import re
import unicodedata

from grader.lms.columns import squeeze

_TEAM_WORD = re.compile(
    r"(?<![^\W\d_])(?:team|group|groupe|gruppe|groep|grupo|gruppo|grupp|[eé]quipe|equipo|группа)"
    r"(?![^\W\d_])|グループ|小组",
    re.I,
)


def natural(name: str) -> str:
    """`Ash, Ann` is `Ann Ash`. With more commas, or a suffix after one, the order is not known."""
    parts = [part.strip() for part in name.split(",")]
    if len(parts) != 2 or squeeze(parts[1]) in ("jr", "sr", "ii", "iii"):
        return name
    return " ".join(filter(None, reversed(parts)))


def bare(name: str) -> str:
    """What a file's name keeps of it on any site: no accents, case, spaces or punctuation."""
    return squeeze(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)))


def same_person(one: str, other: str) -> bool:
    """Whether one name holds all the words of the other. A missing name contradicts nothing."""
    first, second = ({*map(bare, re.split(r"[\W_]+", name))} - {""} for name in (one, other))
    if first <= second or second <= first:
        return True
    return sorted(bare(one)) == sorted(bare(other))  # as Canvas's `ashann`


def is_like_a_team(name: str) -> bool:
    return _TEAM_WORD.search(name) is not None
