"""Builds downloads for tests. Every student in them is made up."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

Tree = Mapping[str, bytes]


class Link(bytes):
    """A symbolic link's target, in place of a file's contents."""


def zipped(files: Tree, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            if isinstance(data, Link):
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, data, method)
    return buffer.getvalue()


def tarred(files: Tree, packing: str = "gz") -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{packing}") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(f"./{name}")
            if isinstance(data, Link):
                info.type, info.linkname = tarfile.SYMTYPE, data.decode()
            elif name.endswith("/"):
                info.type = tarfile.DIRTYPE
            else:
                info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def write_tar(folder: Path, files: Tree) -> Path:
    path = folder / "download.tar.gz"
    path.write_bytes(tarred(files))
    return path


def write_zip(folder: Path, files: Tree) -> Path:
    path = folder / "download.zip"
    path.write_bytes(zipped(files))
    return path


def write_folder(folder: Path, files: Tree) -> Path:
    root = folder / "download"
    for name, data in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir()
        elif isinstance(data, Link):
            path.symlink_to(data.decode())
        else:
            path.write_bytes(data)
    return root


def with_field(archive: bytes, offset: int, value: bytes) -> bytes:
    """A zip whose index has `value` at `offset` in its last entry."""
    start = archive.rindex(b"PK\x01\x02") + offset
    return archive[:start] + value + archive[start + len(value) :]
