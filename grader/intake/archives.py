"""Read a zip or tar as a tree of nodes, trusting neither its file names nor its stated sizes."""

import bz2
import calendar
import copy
import gzip
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple

from grader.intake.decoding import encoding_of
from grader.intake.files import NAME_ENCODINGS, Kind, Node, Unreadable, readable_name
from grader.model import limits

# These are all the errors that the libraries raise on a damaged archive.
_DAMAGE_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, struct.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class _Member(NamedTuple):
    path: str
    kind: Kind
    size: int
    modified: float
    read: Callable[[int], bytes]


@dataclass(frozen=True, slots=True)
class _ArchiveNode(Node):
    members: Sequence[_Member]  # everything below a folder, or the file itself
    start: int = 0  # where the part below this folder begins in each member's path

    def entries(self) -> list[Node]:
        folders: defaultdict[str, list[_Member]] = defaultdict(list)
        files: dict[str, Node] = {}
        for member in self.members:
            rest = member.path[self.start :]
            name, slash, _ = rest.partition("/")
            if name == ".." or _ABSOLUTE.match(rest):
                files[rest] = _ArchiveNode(rest, Kind.ESCAPE, (member,))
            elif slash:
                folders[name].append(member)
            elif name:
                files[name] = _ArchiveNode(name, member.kind, (member,))
        return [*files.values()] + [
            _ArchiveNode(name, Kind.FOLDER, members, self.start + len(name) + 1)
            for name, members in folders.items()
        ]

    def size(self) -> int:
        return self.members[0].size

    def modified(self) -> float:
        return self.members[0].modified

    def read(self, limit: int) -> bytes:
        try:
            return self.members[0].read(limit)
        except _DAMAGE_ERRORS as error:
            raise Unreadable(f"{self.name} is damaged, or not the size that it claims") from error


def open_archive(
    name: str, file: IO[bytes], scratch: IO[bytes], room: int, most: int | None = None
) -> Node:
    """Return the archive's top folder, or raise Unreadable if it has more than `most` entries.

    A compressed tar is unpacked into `scratch`, up to `room` bytes.
    """
    try:
        start = file.read(262)
        file.seek(0)
        if decompressor := _DECOMPRESSORS.get(start[:2]):
            members = _tar_members(_unpack(decompressor(file), scratch, room))
        else:
            members = _tar_members(file) if start[257:] == b"ustar" else _zip_members(file)
        listed = list(islice(members, most))
        if next(members, None):
            raise Unreadable(f"it is past the limit of {limits.ARCHIVE_ENTRIES:,} entries")
    except _DAMAGE_ERRORS as error:
        raise Unreadable("it is damaged or not a zip or tar") from error
    return _ArchiveNode(name, Kind.FOLDER, [member for member in listed if member.path != "/"])


def _normalised(path: str) -> str:
    path = path.partition("\0")[0].replace("\\", "/")
    return re.sub(r"/(?:\.?/)+", "/", path).removeprefix("./")


def _unpack(packed: IO[bytes], scratch: IO[bytes], room: int) -> IO[bytes]:
    """Unpack the whole stream once, because each seek backwards would unpack it from the start."""
    while chunk := packed.read(limits.MEGABYTE):
        scratch.write(chunk)
        if scratch.tell() > room:
            raise Unreadable(f"it unpacks to more than the {room >> 20:,} MB left of the limit")
    scratch.seek(0)
    return scratch


def _tar_members(file: IO[bytes]) -> Iterator[_Member]:
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")

    def read(info: tarfile.TarInfo, limit: int) -> bytes:
        contents = archive.extractfile(info)
        return contents.read(limit) if contents else b""

    for info in archive:
        path = _normalised(readable_name(f"{info.name}/" if info.isdir() else info.name))
        other = Kind.LINK if info.issym() or info.islnk() else Kind.SPECIAL
        kind = Kind.FILE if info.isfile() else other
        yield _Member(path, kind, max(info.size, 0), info.mtime, partial(read, info))


def _zip_members(file: IO[bytes]) -> Iterator[_Member]:
    archive = zipfile.ZipFile(file)
    names = [_zip_name(info) for info in archive.infolist()]
    # One tool wrote all the names, and together they are better evidence of its code page.
    odd = "\n".join(name for name in names if not name.isprintable())
    encoding = encoding_of(odd.encode("utf-8", "surrogateescape"), NAME_ENCODINGS)
    for name, info in zip(names, archive.infolist(), strict=True):
        # A member marked as a pipe or device is only bytes here; `zip -` marks its input so.
        kind = Kind.LINK if stat.S_ISLNK(info.external_attr >> 16) else Kind.FILE
        # Members can overlap, so packed bytes that unpack to nothing must count as well.
        size = max(info.file_size, info.compress_size)
        modified = calendar.timegm(info.date_time) if 1 <= info.date_time[1] <= 12 else 0
        path = _normalised(readable_name(name, encoding))
        yield _Member(path, kind, size, modified, partial(_read_zipped, archive, info))


def _zip_name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _UTF8_NAME:
        return info.orig_filename
    raw = info.orig_filename.encode("cp437")
    # Some tools add the name in UTF-8, after a checksum of the old one. zipfile reads it from 3.12.
    field = re.search(
        b"up(..)\x01" + re.escape(struct.pack("<L", zlib.crc32(raw))), info.extra, re.S
    )
    if field:
        raw = info.extra[field.end() : field.end(1) + int.from_bytes(field[1], "little")]
    return raw.decode("utf-8", "surrogateescape")


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes:
    method = info.compress_type
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable(f"{info.filename} is encrypted with a password")
    if method in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        return _read_bounded(archive, info, limit)
    if method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{info.filename} is compressed by an unusual method ({method})")
    with archive.open(info) as file:
        return file.read(limit)


def _read_bounded(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes:
    """Read a bzip2 or LZMA member. zipfile sets no bound there, and 1 kB can hold gigabytes."""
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
