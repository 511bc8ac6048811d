"""Text from bytes, however the editor saved them."""

from collections.abc import Sequence

TEXT_ENCODINGS = ("utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "cp932")
# Offered only where there is a zero byte: a tiny ASCII file would pass for these too.
_UNMARKED_UTF16 = ("utf_16_le", "utf_16_be")


def encoding_of(data: bytes, likely: Sequence[str] = TEXT_ENCODINGS) -> str:
    """The encoding that fits best. What fits none counts as damaged UTF-8."""
    # Valid UTF-8 is no guess: statistics take a comment ruled with box lines for Cyrillic.
    if b"\0" not in data and data.decode("utf-8", "ignore").encode() == data:
        return "utf_8"
    from charset_normalizer import from_bytes

    offered = [*likely, *_UNMARKED_UTF16] if b"\0" in data else [*likely]
    best = from_bytes(data, cp_isolation=offered).best()
    return best.encoding if best else "utf_8"


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` for every kind of line end. Never fails."""
    text = data.decode(encoding_of(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep their inner marks, and old Windows tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a\0")


def ascii_view(data: bytes) -> bytes:
    """Bytes in which an English word can be looked for, whatever the encoding."""
    return data.replace(b"\0", b"").replace(b"\r", b"\n")
