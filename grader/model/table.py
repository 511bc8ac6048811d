"""A lesson's table: a student's own figures beside the published ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    value: int | str | None  # None when it could not be computed
    published: int | str | None  # None when the lessons do not give it
    obstacle: str = ""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: tuple[str, ...]
    rows: dict[str, tuple[Figure, ...]]
    moral: str


class Obstacle(Exception):
    """Why a figure cannot be computed, in a few words."""
