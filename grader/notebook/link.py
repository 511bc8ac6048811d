"""How an nbgrader course remembers its config. The file lies outside all that students get."""

from pathlib import Path

import msgspec

from grader.errors import UserError
from grader.storage import write_atomically

NAME = "gridwalk-notebook.json"
FORMAT = 1


class Link(msgspec.Struct, frozen=True):
    format: int = FORMAT
    config: str = ""  # from the course's folder, or else absolute
    notebook: str = ""  # a digest of the notebook as it was written, to tell if it was edited

    def config_path(self, root: Path) -> Path | None:
        if self.config and not (root / self.config).is_file():
            raise UserError(
                f"The config of this course, {root / self.config}, is gone. Name its new place: "
                f"gridwalk notebook {root} --config FILE"
            )
        return root / self.config if self.config else None


def read_link(root: Path) -> Link:
    """An empty one if there is no file, as in a course that has no config."""
    path = root / NAME
    try:
        link = msgspec.json.decode(path.read_bytes(), type=Link)
    except (FileNotFoundError, NotADirectoryError):
        return Link()
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and run `gridwalk notebook` again."
        ) from None
    if link.format > FORMAT:
        raise UserError(f"{path} was written by a newer gridwalk. Upgrade this one.")
    return link


def write_link(root: Path, config: Path | None, notebook: str) -> None:
    place = ""
    if config:
        config, inside = config.parent.resolve() / config.name, root.resolve()
        place = (config.relative_to(inside) if config.is_relative_to(inside) else config).as_posix()
    write_atomically(root / NAME, msgspec.json.encode(Link(FORMAT, place, notebook)) + b"\n")
