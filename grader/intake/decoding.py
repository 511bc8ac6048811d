"""Turn bytes into text, whichever encoding the editor saved them in."""

from collections.abc import Sequence

TEXT_ENCODINGS = ("utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "cp932")
# These are offered only for data with a zero byte, as a tiny file could pass for either.
_UNMARKED_UTF16 = ("utf_16_le", "utf_16_be")


def encoding_of(data: bytes, likely: Sequence[str] = TEXT_ENCODINGS) -> str:
    """Return the likely encoding that fits `data` best, or UTF-8 if none fits."""
    # The library can misread a short UTF-8 file, and is slow to import.
    if b"\0" not in data and data.decode("utf-8", "ignore").encode() == data:
        return "utf_8"
    from charset_normalizer import from_bytes

    offered = [*likely, *_UNMARKED_UTF16] if b"\0" in data else [*likely]
    best = from_bytes(data, cp_isolation=offered).best()
    return best.encoding if best else "utf_8"


def decode(data: bytes) -> str:
    """Return the text of a file, with `\\n` for every kind of line end. It never raises."""
    text = data.decode(encoding_of(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep their byte order marks, and old Windows tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a\0")


def ascii_view(data: bytes) -> bytes:
    """Return bytes in which an ASCII word can be searched for, whatever the encoding."""
    return data.replace(b"\0", b"").replace(b"\r", b"\n")
