"""The lessons' three points as one figure. Needs the `plot` extra."""

import io
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grader import Table

_MARKERS = ("o", "s")
_HATCHES = ("", "//", "..")


def plot(tables: Sequence[Table], file_format: str) -> bytes:
    named = {table.name: table for table in tables}
    figure = Figure(figsize=(14, 4.4), layout="constrained")
    models, lengths, ordering = figure.subplots(1, 3, width_ratios=(3, 3, 4))
    _steps_by_size(models, named["models"])
    _paths_by_length(lengths, named["lengths-5"])
    _ordering(ordering, named["ordering"])
    image = io.BytesIO()
    figure.savefig(image, format=file_format, dpi=110)
    return image.getvalue()


def _column(table: Table, name: str) -> dict[int, int]:
    """The figures that could be computed, by row number."""
    figures = (row[table.columns.index(name)] for row in table.rows.values())
    return {n: f.value for n, f in enumerate(figures) if isinstance(f.value, int) and f.value > 0}


def _finish(axes: Axes, table: Table, title: str, across: str, up: str) -> None:
    axes.set(title=title, xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, loc="upper left", ncols=3, fontsize="small")
    obstacles = dict.fromkeys(f.obstacle for row in table.rows.values() for f in row if f.obstacle)
    if obstacles:
        axes.set_xlabel(f"{across}\n(not drawn: {'; '.join(obstacles)})", parse_math=False)


def _steps_by_size(axes: Axes, table: Table) -> None:
    for name, marker in zip(("oracle steps", "BFS steps"), _MARKERS, strict=True):
        if steps := _column(table, name):
            axes.plot([*steps], [*steps.values()], marker=marker, label=name)
        for at, value in steps.items():
            axes.annotate(str(value), (at, value), (0, 6), textcoords="offset points", ha="center")
    axes.set(xlim=(-0.3, len(table.rows) - 0.7), ylim=(1, 2e6), yscale="log")
    axes.set_xticks(range(len(table.rows)), list(table.rows))
    _finish(axes, table, "The model decides the size of the search", "open grid", "steps")


def _paths_by_length(axes: Axes, table: Table) -> None:
    (row,) = table.rows.values()
    paths = {n: figure.value for n, figure in enumerate(row) if isinstance(figure.value, int)}
    axes.bar_label(axes.bar([*paths], [*paths.values()]), fontsize="small")
    axes.set_xticks(range(len(row)), table.columns)
    _finish(axes, table, "Paths by length on 5x5", "cells (25 is every cell)", "simple paths")


def _ordering(axes: Axes, table: Table) -> None:
    for number, (name, hatch) in enumerate(zip(table.columns, _HATCHES, strict=True)):
        if steps := _column(table, name):
            places = [at + 0.3 * (number - 1) for at in steps]
            bars = axes.bar(places, [*steps.values()], 0.3, label=name, hatch=hatch, ec="white")
            axes.bar_label(bars, fontsize=8, rotation=90, padding=3)
    axes.set(xlim=(-0.6, len(table.rows) - 0.4), ylim=(1, 2e7), yscale="log")
    labels = [label.replace(" from ", "\n").replace(", all", "\nall") for label in table.rows]
    axes.set_xticks(range(len(labels)), labels)
    _finish(
        axes,
        table,
        "Ordering pays on a yes, pruning on a no too",
        "5x5 has a tour, 4x4 none",
        "steps",
    )
