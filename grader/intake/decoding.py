"""Text from bytes, however the editor saved them."""

import codecs
import re

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DECLARED = re.compile(rb"\A(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` for every kind of line end. Never fails."""
    text = _decode(data).replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep their inner marks, and old Windows tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a\0")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:400]
    if head.rstrip(b"\0").count(0) > len(head) / 4:
        big_endian = head[0::2].count(0) > head[1::2].count(0)
        return data.decode("utf-16-be" if big_endian else "utf-16-le", "replace")
    declared = [name.decode() for name in _DECLARED.findall(data[:400])]
    for encoding in ("utf-8", *declared, "cp1252"):
        try:
            return data.decode(encoding)
        except (ValueError, LookupError):
            continue
    return data.decode("latin-1")
