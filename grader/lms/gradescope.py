"""Gradescope: `submission_<id>/` folders, whose owners are in `submission_metadata.yml`."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from grader.intake.files import (
    Kind,
    Node,
    Unreadable,
)
from grader.lms.handins import (
    Download,
    FolderListing,
    Handin,
    handin,
    labels,
)
from grader.lms.system import System
from grader.lms.times import parse_timestamp
from grader.model import limits

_METADATA = "submission_metadata.yml"
_METADATA_BYTES = 1024 * limits.MEGABYTE


def _download(listing: FolderListing) -> Download | None:
    unclaimed = {node.name: node for node in listing.nodes}
    metadata = unclaimed.pop(_METADATA, None)
    if metadata is None or metadata.kind is not Kind.FILE:
        return None
    attempts: defaultdict[str, list[Handin]] = defaultdict(list)
    for folder, record in _records(metadata):
        if submitters := _submitters(record):
            files = [unclaimed.pop(folder)] if folder in unclaimed else []
            submitted = parse_timestamp(_field(record, "created_at"))
            group = [f"handed in as a group of {len(submitters)}"] if len(submitters) > 1 else []
            for sid, email, name in submitters:
                student = sid or email or folder
                attempt = handin(
                    student, name, [files], submitted=submitted, aliases=[email], notes=group
                )
                attempt = replace(attempt, team=folder if group else "")
                attempts[email.casefold() or f"{student} {name}"].append(attempt)
    handins = [_latest(own) for own in attempts.values()]
    ignored = []
    for node in unclaimed.values():
        if node.is_folder and node.name.startswith("submission_"):
            doubt = f"{_METADATA} does not say whose this is"
            handins.append(handin(node.name, "", [[node]], doubts=[doubt]))
        else:
            ignored.append(node)
    return Download(SYSTEM.name, handins, labels(ignored))


def _latest(attempts: list[Handin]) -> Handin:
    if len(attempts) == 1:
        return attempts[0]
    latest = max(attempts, key=lambda one: one.submitted.timestamp() if one.submitted else 0)
    note = f"the latest of {len(attempts)} attempts was taken"
    return replace(latest, notes=(*latest.notes, note))


def _submitters(record: object) -> list[tuple[str, str, str]]:
    people = record.get("submitters") if isinstance(record, dict) else None
    if not isinstance(people, list):
        return []
    return [(_field(one, "sid"), _field(one, "email"), _field(one, "name")) for one in people]


def _field(record: object, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return value.strip() if isinstance(value, str) else ""


def _records(metadata: Node) -> Iterator[tuple[str, object]]:
    """Yield one submission at a time: the file also holds every attempt's output."""
    import yaml

    data = metadata.read(min(metadata.size() + 1, _METADATA_BYTES))
    anchors: dict[str | None, object] = {}

    def pairs() -> Iterator[tuple[str, object]]:
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            key = build(event)
            yield key.lstrip(":") if isinstance(key, str) else "", build(next(events))

    def build(event: Any) -> object:
        # Scalars stay text, so that a student id keeps its leading zeros.
        value: object
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor)
        if isinstance(event, yaml.MappingStartEvent):
            value = dict(pairs())
        elif isinstance(event, yaml.SequenceStartEvent):
            value = items = list[object]()
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                items.append(build(item))
        elif (event.tag or "").endswith("binary"):
            value = base64.b64decode(event.value).decode("utf-8", "replace")
        else:
            value = "" if event.value in ("~", "null") and not event.style else event.value
        anchors[event.anchor] = value
        return value

    try:
        events = yaml.parse(data, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        if any(isinstance(event, yaml.MappingStartEvent) for event in events):
            yield from pairs()
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise Unreadable(f"{_METADATA} is damaged. Export the submissions again.") from error


SYSTEM = System("Gradescope", _download)
