"""A zip as a tree of nodes. Neither its names nor its sizes are trusted."""

import bz2
import calendar
import copy
import lzma
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.intake.downloads import limits
from grader.intake.downloads.model import Unreadable
from grader.intake.downloads.tree import Kind, Node, name_encoding

# Everything that zipfile raises on a damaged archive.
DAMAGE = (
    zipfile.BadZipFile,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    struct.error,
    zlib.error,
)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH_FIELD = 0x7075
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class _Member(NamedTuple):
    path: str
    info: zipfile.ZipInfo


@dataclass(frozen=True, slots=True)
class ZipNode(Node):
    archive: zipfile.ZipFile
    members: Sequence[_Member]  # everything below a folder, or the file itself
    start: int = 0  # where the part below this folder begins in each member's path

    def entries(self) -> list[Node]:
        folders: defaultdict[str, list[_Member]] = defaultdict(list)
        files: dict[str, Node] = {}
        for member in self.members:
            rest = member.path[self.start :]
            name, slash, _ = rest.partition("/")
            if name == ".." or _ABSOLUTE.match(rest):
                files[rest] = ZipNode(rest, Kind.ESCAPE, self.archive, (member,))
            elif slash:
                folders[name].append(member)
            elif name:
                files[name] = ZipNode(name, _kind(member.info), self.archive, (member,))
        return [*files.values()] + [
            ZipNode(name, Kind.FOLDER, self.archive, members, self.start + len(name) + 1)
            for name, members in folders.items()
        ]

    def size(self) -> int:
        # Members can overlap, so packed bytes that unpack to nothing must count as well.
        info = self.members[0].info
        return max(info.file_size, info.compress_size)

    def modified(self) -> float:
        try:
            return calendar.timegm(self.members[0].info.date_time)
        except ValueError:
            return 0

    def read(self, limit: int) -> bytes:
        info = self.members[0].info
        if info.flag_bits & _ENCRYPTED:
            raise Unreadable(f"{self.name} is encrypted with a password")
        try:
            if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                with self.archive.open(info) as file:
                    return file.read(limit)
            if info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
                return _read_bounded(self.archive, info, limit)
        except DAMAGE as error:
            raise Unreadable(f"{self.name} is damaged, or not the size that it claims") from error
        raise Unreadable(f"{self.name} is compressed by an unusual method ({info.compress_type})")


def archive_root(archive: zipfile.ZipFile, name: str) -> Node:
    infos = archive.infolist()
    # One tool wrote all the names, and together they are better evidence of its code page.
    unflagged = (_raw_name(info) for info in infos if not info.flag_bits & _UTF8_NAME)
    encoding = name_encoding(b"\n".join(raw for raw in unflagged if not _is_utf8(raw)))
    members = [_Member(_tidy(_name(info, encoding)), info) for info in infos]
    return ZipNode(name, Kind.FOLDER, archive, [m for m in members if m.path != "/"])


def _raw_name(info: zipfile.ZipInfo) -> bytes:
    return info.orig_filename.encode("cp437")


def _is_utf8(raw: bytes) -> bool:
    return raw.decode("utf-8", "ignore").encode() == raw


def _name(info: zipfile.ZipInfo, legacy_encoding: str) -> str:
    if info.flag_bits & _UTF8_NAME:
        return info.orig_filename
    raw, extra = _raw_name(info), info.extra
    while len(extra) >= 4:
        field, length = struct.unpack_from("<HH", extra)
        if field == _UNICODE_PATH_FIELD and extra[5:9] == struct.pack("<L", zlib.crc32(raw)):
            return extra[9 : 4 + length].decode("utf-8", "replace")
        extra = extra[4 + length :]
    return raw.decode("utf-8" if _is_utf8(raw) else legacy_encoding, "replace")


def _tidy(path: str) -> str:
    path = unicodedata.normalize("NFC", path.partition("\0")[0]).replace("\\", "/")
    return re.sub(r"/(?:\.?/)+", "/", path).removeprefix("./")


def _kind(info: zipfile.ZipInfo) -> Kind:
    mode = info.external_attr >> 16
    if stat.S_ISLNK(mode):
        return Kind.LINK
    # A member marked as a pipe or device is only bytes here; `zip -` marks its input so.
    return Kind.FILE


def _read_bounded(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes:
    """zipfile unpacks bzip2 and LZMA without a bound, and a kilobyte can hold gigabytes."""
    packed = copy.copy(info)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
    del packed.CRC
    with archive.open(packed) as file:
        raw = file.read(limit + limits.MEGABYTE)
    wanted = min(limit, info.file_size)
    if info.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(raw, wanted)
    else:
        # A zip's LZMA header is a `.lzma` file's, after four bytes and without the length.
        decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE, limits.ARCHIVE_BYTES)
        data = decompressor.decompress(raw[4:9] + b"\xff" * 8 + raw[9:], wanted)
    if limit >= info.file_size and zlib.crc32(data) != info.CRC:
        raise zipfile.BadZipFile("wrong checksum")
    return data
