"""Pyodide and the editor, fetched by npm at pinned versions and kept as the archives it gives."""

import gzip
import io
import json
import shutil
import subprocess
import tarfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.errors import UserError

_MANIFEST = Path(__file__).with_name("package.json")
PINNED: dict[str, str] = json.loads(_MANIFEST.read_bytes())["dependencies"]
_WITHOUT_A_NETWORK = (
    "Without a network or npm: run `gridwalk site DIR --packages FOLDER` on a machine that has "
    "both, bring FOLDER here, and name it in the same way."
)

Package = dict[str, bytes]  # its files, by path


def fetched(
    versions: Mapping[str, str], folder: Path, tell: Callable[[str], None]
) -> dict[str, Package]:
    """npm is asked only for those that `folder` lacks, or holds damaged."""
    archives = {name: folder / _archive_name(name, versions[name]) for name in versions}
    kept = {name: _unpacked(archive) for name, archive in archives.items()}
    if missing := [name for name in versions if not kept[name]]:
        tell(f"Fetching {len(missing)} of the site's {len(versions)} packages with npm, once.")
        _download([f"{name}@{versions[name]}" for name in missing], folder)
        kept |= {name: _unpacked(archives[name]) for name in missing}
    if damaged := [name for name in versions if not kept[name]]:
        raise UserError(f"npm gave no sound archive of {damaged[0]}. {_WITHOUT_A_NETWORK}")
    return kept


def _archive_name(name: str, version: str) -> str:
    return f"{name.lstrip('@').replace('/', '-')}-{version}.tgz"


def _unpacked(archive: Path) -> Package:
    try:
        # Whole, so that its checksum is read.
        with tarfile.open(fileobj=io.BytesIO(gzip.decompress(archive.read_bytes()))) as tar:
            files = {member.name: tar.extractfile(member) for member in tar}
            return {name.partition("/")[2]: file.read() for name, file in files.items() if file}
    except (OSError, EOFError, tarfile.TarError, zlib.error):
        return {}


def _download(specs: list[str], folder: Path) -> None:
    """`npm pack` checks each archive's digest, and runs none of its scripts."""
    npm = shutil.which("npm")
    if npm is None:
        raise UserError(
            "The first build of a site needs npm, to fetch Pyodide and the editor. It comes with "
            f"Node.js: install that, and run this again. {_WITHOUT_A_NETWORK}"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        done = subprocess.run(
            [npm, "pack", "--loglevel=error", "--fetch-retries=0", "--ignore-scripts", *specs],
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[:4])
            raise UserError(f"npm could not fetch the packages:\n{said}\n{_WITHOUT_A_NETWORK}")
        for archive in Path(scratch).glob("*.tgz"):
            archive.replace(folder / archive.name)
