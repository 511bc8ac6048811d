"""`nbgrader generate_feedback`, with the page of a renamed notebook under that name too.

`fetch_feedback` asks for a page by the name of each notebook that was handed in.
"""

from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader.api import Gradebook

from grader.notebook.gradebook import notebook_names


class Feedback(HTMLExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self._layout = parent.coursedir

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: dict[str, Any], **options: Any
    ) -> tuple[str, dict[str, Any]]:
        page, resources = super().from_filename(filename, resources, **options)
        copies = {f"{name}.html": page.encode() for name in self._new_names(resources["nbgrader"])}
        resources["outputs"] = {**resources.get("outputs", {}), **copies}
        return page, resources

    def _new_names(self, work: dict[str, str]) -> set[str]:
        layout = self._layout
        folder = layout.format_path(layout.submitted_directory, work["student"], work["assignment"])
        handed_in = {path.stem for path in Path(folder).glob("*.ipynb")}
        if work["notebook"] in handed_in:
            return set()
        with Gradebook(layout.db_url, layout.course_id) as gradebook:
            ours, others = notebook_names(gradebook, work["assignment"])
        return handed_in - {*ours, *others} if work["notebook"] in ours else set()
