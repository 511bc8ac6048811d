"""Blackboard: `<Title>_<username>_attempt_2026-10-11-20-03-09_maze.py`, and a receipt each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from grader.intake.downloads.layouts.common import first_line, handin, parse_names, without_prefix
from grader.intake.downloads.model import Download, Handin
from grader.intake.downloads.tree import Node

# The word "attempt" may be translated.
_NAME = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT = re.compile(r"[^:\uff1a]*[:\uff1a](?P<name>.*)[(\uff08](?P<username>[^()]+)[)\uff09]")


@dataclass(slots=True)
class _Attempt:
    files: list[Node] = field(default_factory=list)
    receipt: Node | None = None


def recognise(nodes: Sequence[Node]) -> Download:
    known, ignored = parse_names(nodes, _NAME.fullmatch)
    attempts: defaultdict[str, dict[str, _Attempt]] = defaultdict(dict)
    for found, node in known:
        attempt = attempts[found["owner"]].setdefault(found["time"], _Attempt())
        if found["file"]:
            attempt.files.append(without_prefix(node, found["file"]))
        else:
            attempt.receipt = node
    people = {owner: _from_receipt(owner, attempts[owner]) for owner in attempts}
    # Both the title and a username may hold `_`. Receipts tell them apart; else the title is
    # the part that all files share.
    titles = (owner.removesuffix(person[0]) for owner, person in people.items() if person)
    title = next(titles, None) or _shared_title(list(attempts))
    handins = []
    for owner, person in people.items():
        has_title = title and owner.startswith(title)
        username = owner.removeprefix(title) if has_title else owner.rpartition("_")[2]
        handins.append(_handin(*(person or (username or owner, "")), attempts[owner]))
    return Download("Blackboard", handins, ignored)


def _shared_title(owners: list[str]) -> str:
    places = zip(*(owner.split("_")[:-1] for owner in owners), strict=False)
    return "".join(f"{words[0]}_" for words in takewhile(lambda w: len(set(w)) == 1, places))


def _from_receipt(owner: str, attempts: dict[str, _Attempt]) -> tuple[str, str] | None:
    """The username and the name, from a first line such as `Name: Jane Doe (jdoe)`."""
    for attempt in attempts.values():
        found = _RECEIPT.fullmatch(first_line(attempt.receipt)) if attempt.receipt else None
        if found and owner.endswith(f"_{found['username']}"):
            return found["username"], found["name"]
    return None


def _handin(username: str, name: str, attempts: dict[str, _Attempt]) -> Handin:
    time = max(attempts)
    latest = attempts[time]
    notes = []
    if len(attempts) > 1:
        notes.append(f"the latest of {len(attempts)} attempts was taken")
        earlier = {file.name for attempt in attempts.values() for file in attempt.files}
        if dropped := earlier - {file.name for file in latest.files}:
            notes.append(f"only an earlier attempt has {', '.join(sorted(dropped))}")
    try:
        submitted = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        submitted = None
    receipt = [latest.receipt.renamed("Blackboard's receipt (.txt)")] if latest.receipt else []
    return handin(username, name, [latest.files or receipt], submitted=submitted, notes=notes)
