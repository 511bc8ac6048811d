"""A proven candidate as lines to look at, and as a diff of the file that the student saved."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher, unified_diff

from grader.engine.repair.candidates import Candidate
from grader.engine.repair.questions import question
from grader.intake.decoding import decode, encoding_of
from grader.intake.module import Module
from grader.intake.notebooks import all_cells
from grader.intake.program import Program
from grader.intake.statements import Statement
from grader.model.result import Repair, Spot

_BOM = "\ufeff"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def is_as_saved(statement: Statement, program: Program) -> bool:
    """An edit of text that was restored from an export would not fit the file."""
    module = _home(statement, program)
    if module is None or not (module.is_notebook or statement.file == module.path):
        return False
    rows = statement.source.split("\n")
    saved = module.texts[statement.file].split("\n")[statement.line - 1 :][: len(rows)]
    return [row.rstrip() for row in saved] == [row.rstrip() for row in rows]


def as_saved(statement: Statement, program: Program) -> Statement:
    """Return the whole of an import that was split into one statement for each name."""
    node = statement.node
    rows = program.texts[statement.file].split("\n")[node.lineno - 1 : node.end_lineno]
    with suppress(SyntaxError, ValueError):
        (whole,) = ast.parse(source := "\n".join(rows)).body
        return replace(statement, node=whole, source=source)
    return statement


def as_repair(found: Sequence[Candidate], program: Program) -> Repair:
    best, *rivals = found
    before = program.texts
    after = dict(before)
    for statement in sorted(best.texts, key=lambda statement: -statement.line):
        lines, start = after[statement.file].split("\n"), statement.line - 1
        lines[start : start + statement.source.count("\n") + 1] = best.texts[statement].split("\n")
        after[statement.file] = "\n".join(lines)
    changed = {file: text for file, text in after.items() if text != before[file]}
    modules = [m for m in program.imports.modules.values() if m.texts.keys() & changed.keys()]
    return Repair(
        tuple(_spots(best, program)),
        tuple(change.edit.kind for change in best.distinct_changes()),
        tuple(row for file in changed for row in _change(before[file], changed[file])),
        "".join(_diff(module, changed) for module in modules),
        tuple(spot for rival in rivals for spot in _spots(rival, program)),
    )


def _home(statement: Statement, program: Program) -> Module | None:
    return next((m for m in program.imports.modules.values() if statement.file in m.texts), None)


def _spots(candidate: Candidate, program: Program) -> Iterator[Spot]:
    for statement, before, edit in candidate.distinct_changes():
        line = statement.line + _line_before(statement.source, before, edit.line) - 1
        module, rows = _home(statement, program), program.texts[statement.file].split("\n")
        assert module
        if edit.about in before and edit.about not in statement.source:
            edit = replace(edit, about=rows[line - 1])  # an earlier edit wrote what it would quote
        around = [
            (n, rows[n - 1][:200]) for n in range(max(line - 1, 1), min(line + 1, len(rows)) + 1)
        ]
        cell = re.search(r"(?<=, cell )\d+$", statement.file) if module.is_notebook else None
        shown = tuple(row for row in around if row[1].strip())
        yield Spot(
            module.path, line, int(cell[0]) if cell else None, shown, question(edit), statement.file
        )


def _line_before(written: str, edited: str, line: int) -> int:
    """The student's own number for a line of a text that other edits have changed already."""
    if edited == written:
        return line
    old, new = ([row.strip() for row in text.split("\n")] for text in (written, edited))
    if old.count(new[line - 1]) == 1:
        return old.index(new[line - 1]) + 1
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    _, start, end, new_start, _ = next(block for block in blocks if block[3] < line <= block[4])
    return max(min(start + line - new_start, end), 1)


def _change(before: str, after: str) -> Iterator[str]:
    rows = list(unified_diff(before.split("\n"), after.split("\n"), n=1, lineterm=""))[3:]
    return ("  ..." if row.startswith("@@") else f"{row[0]} {row[1:]}" for row in rows)


def _diff(module: Module, changed: Mapping[str, str]) -> str:
    if not module.saved:  # a live cell
        return "".join(
            _unified(f, module.texts[f], changed[f], 3) for f in changed if f in module.texts
        )
    encoding = encoding_of(module.saved)
    # `patch` cannot read UTF-16 at all, so that diff is of the plain text.
    saved = (
        decode(module.saved) if b"\0" in module.saved else module.saved.decode(encoding, "replace")
    )
    mark = _BOM if saved.startswith(_BOM) else ""  # which has to stay first
    if module.is_notebook:
        edited = _notebook_with(saved.removeprefix(mark), module, changed)
    else:
        edited = _text_with(
            saved.removeprefix(mark), module.texts[module.path], changed[module.path]
        )
    # A diff will be saved as UTF-8, so of another encoding it quotes no line that it need not.
    context = 3 if saved.encode(errors="replace") == module.saved else 0
    return _unified(module.path, saved, mark + edited, context)


def _text_with(saved: str, before: str, after: str) -> str:
    """Lines that stay keep their bytes, and new ones get the file's own line end."""
    kept, new = _LINE.findall(saved), _LINE.findall(after)
    if len(kept) != len(old := _LINE.findall(before)):
        return after
    ending = "\r\n" if "\r\n" in saved else "\n"
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return "".join(
        "".join(kept[a:b]) if tag == "equal" else "".join(new[c:d]).replace("\n", ending)
        for tag, a, b, c, d in blocks
    )


def _notebook_with(saved: str, module: Module, changed: Mapping[str, str]) -> str:
    notebook = json.loads(saved, strict=False)
    cells = notebook.get("cells") or all_cells(saved, module.path)
    for number, cell in enumerate(cells, 1):
        if (label := f"{module.path}, cell {number}") in changed:
            source = cell.get("source", "")
            text = _text_with("".join(source), module.texts[label], changed[label])  # magics stay
            cell["source"] = _LINE.findall(text) if isinstance(source, list) else text
    indent = re.match(r"\W*?\n([ \t]+)", saved)
    written = json.dumps(notebook, indent=indent and indent[1], ensure_ascii=saved.isascii())
    written += "\n" if saved.endswith("\n") else ""
    return written.replace("\n", "\r\n") if "\r\n" in saved else written


def _unified(path: str, before: str, after: str, context: int) -> str:
    name = f"{path}\t" if " " in path else path  # `patch` ends a name at a tab, else at a space
    rows = unified_diff(_LINE.findall(before), _LINE.findall(after), name, name, n=context)
    return "".join(
        row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows
    )
