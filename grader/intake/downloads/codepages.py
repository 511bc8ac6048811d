"""Which old code page a text that is not UTF-8 was written in."""

import re
import unicodedata
from collections.abc import Sequence

_EAST_ASIAN = ("gb18030", "cp932", "cp949", "big5")
_PUNCTUATION = "\xa0°\u2013\u2014\u2018\u2019\u201c\u201d"


def guess_encoding(data: bytes, western: Sequence[str], others: Sequence[str]) -> str:
    """UTF-8 if it fits, else the first `western` page that gives Latin text, else a best guess."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        pass
    else:
        return "utf-8"
    # Statistics are poor at a few accents in mostly English text, so that case is settled first.
    for encoding in western:
        if _is_latin(data.decode(encoding, "replace")):
            return encoding

    from charset_normalizer import from_bytes

    words = b" ".join(dict.fromkeys(re.findall(rb"[@-~]*+[\x80-\xff][@-\xff]*", data[: 2**18])))
    best = from_bytes(words, cp_isolation=[*western, *others, *_EAST_ASIAN]).best()
    return best.encoding if best else western[0]


def _is_latin(text: str) -> bool:
    for before, run in set(re.findall(r"([a-z]?)([^\0-\x7f]+)", text)):
        letters = (c in _PUNCTUATION or unicodedata.name(c, "").startswith("LATIN") for c in run)
        # The wrong page often gives a capital within a word, as in `JosÚ`.
        if len(run) > 3 or not all(letters) or (before and run[0].isupper()):
            return False
    return True
