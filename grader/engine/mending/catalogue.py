"""Every small edit of a statement. They are general to Python, and know of no exercise."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from grader.engine.mending import (
    calls,
    conditions,
    conversions,
    expressions,
    insertions,
    statements,
)
from grader.engine.mending.scope import Scope, Seen
from grader.engine.mending.source import Edit, Function, Source, is_docstring

# What the student is asked. It names the piece of code, but not what it should become.
QUESTIONS = {
    "argument": "Does this call get the arguments that it needs, and no others? Look at `{}`.",
    "arithmetic": "Work out `{}` by hand for this input. Is that the value that you meant?",
    "assignment": "When this line runs a second time, what should become of the earlier value?",
    "best": "This line runs more than once. Which of the values should be left in the end?",
    "bound": "A range has two ends. Which values outside it get past `{}`?",
    "brackets": "What type does `{}` make? A list, a set and a tuple are never equal to one "
    "another, and they allow different things.",
    "branch": "Can more than one of these branches apply at once? Which of them then run?",
    "call": "Is `{}` called here, or only named?",
    "comparison": "For which values is `{}` true? Try those at the very edge.",
    "condition": "Is `{}` really part of this test? Think of a case that only it decides.",
    "constant": "Is `{}` the right value here? Follow this input by hand, and see the docstring.",
    "copy": "Two names can hold one and the same collection. Who else sees what this line uses, "
    "when it is changed?",
    "default": "Python makes the default in `{}` only once. What does it hold at the second call?",
    "direction": "In which order does `{}` come out, and which order is asked for?",
    "empty": "What happens here the first time, or when there is nothing there?",
    "empty-item": "Look at the last items of `{}`. Does each of them belong there?",
    "end": "Which end does `{}` work on, and which item should come out next?",
    "exit": "How much does `{}` end: this round, the loop, or the function? What is never tried?",
    "extra": "Does `{}` do more than it should? Work out each of its parts for this input.",
    "goes-on": "When this branch is done, what runs next? Should it?",
    "import": "Where does `{}` come from?",
    "in-place": "Methods such as `sort` and `append` change the collection and give None. What is "
    "the value here?",
    "indent": "How often does this line run? Look at which block its indent puts it in.",
    "left-out": "Does `{}` hold all that it should at this point?",
    "logic": "Say `{}` in words. Is it true in just the cases that you mean?",
    "method": "What exactly does `{}` do? Try it by itself on a small example.",
    "name": "What does `{}` hold when this line runs? Is that what is needed here?",
    "needless": "What would happen on this input without this line?",
    "no-return": "What does the function give back when it gets to the end of this block?",
    "not-advanced": "Something is missing here. What has to happen to `{}` before the next round?",
    "not-counted": "Something is missing here. Is every step counted, just once?",
    "not-recorded": "Something is missing here. What should `{}` know by this point?",
    "one-off": "Work out `{}` by hand for this input. Is it exact, or just beside?",
    "order": "Are the parts of `{}` in the right order?",
    "pairwise": "What does Python do with two tuples in `{}`? Try it by itself, on two pairs.",
    "part": "What does `{}` hold here: what is needed, or something that contains it?",
    "place": "Does this line run at the right moment? What should have happened "
    "before it, and what only after?",
    "reset": "What does `{}` still hold from the time before, when the code gets here?",
    "scope": "This function assigns to `{}`. Whose variable is that: its own, or the outer one?",
    "shared-row": "How many different rows does `{}` make? Change one, and print them all.",
    "sign": "Can `{}` be negative? What happens then?",
    "sort-key": "When two items tie on what matters, what else does `{}` compare them by?",
    "table": "Write these items out one by one. Is each there once, and none missing?",
    "test": "Something gets through here that should not. What is left untested?",
    "type": "What type has `{}`, and what type is needed here?",
    "undo": "Something is missing here. What does `{}` still hold on the way back from here?",
    "unused": "Where does the value go that this line works out?",
    "wrapping": "Is `{}` taken as one item here, or as a collection of items?",
}
_LONGEST_QUOTE = 60


def question(edit: Edit) -> str:
    quoted = " ".join(edit.about.split())
    if len(quoted) > _LONGEST_QUOTE:
        quoted = f"{quoted[: _LONGEST_QUOTE - 4]} ..."
    return QUESTIONS[edit.kind].format(quoted)


def edits_of(text: str, seen: Seen) -> Iterator[Edit]:
    source = Source(text)
    functions = [node for node in source.nodes if isinstance(node, Function)]
    scopes = {function: Scope(source, function, seen) for function in (None, *functions)}
    for node in _code(source.tree):
        scope = scopes[source.function_of(node)]
        yield from conditions.edits(node, scope)
        if isinstance(node, ast.stmt):
            yield from statements.edits(node, scope)
        if isinstance(node, ast.expr):
            yield from expressions.edits(node, scope)
            yield from conversions.edits(node, scope)
        if isinstance(node, ast.Call):
            yield from calls.edits(node, scope)
    for gap in source.gaps:
        owner = gap.owner if isinstance(gap.owner, Function) else source.function_of(gap.owner)
        yield from conditions.guards(gap, scopes[owner])
        yield from insertions.edits(gap, scopes[owner])
    for function in functions:
        yield from _undecorated(function, source)


def _code(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that can change an answer: no annotation, docstring, or text that is printed."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if not isinstance(child, ast.AST) or field in ("annotation", "returns", "ctx"):
                continue
            yield child
            match child:
                case ast.JoinedStr() | ast.Call(ast.Name("print")):
                    pass
                case ast.stmt() if is_docstring(child):
                    pass
                case _:
                    yield from _code(child)


def _undecorated(function: Function, source: Source) -> Iterator[Edit]:
    for decorator in function.decorator_list:
        text = source.rewritten((decorator.lineno - 1, decorator.end_lineno or 0, []))
        yield replace(source.replace(decorator, "", "needless", 1.5), text=text, reaches=())
