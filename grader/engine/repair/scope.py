"""The names and expressions that an edit can be made of, with what they were seen to hold."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.engine.repair.source import Function, Source

COLLECTIONS = ("list", "set", "frozenset", "deque", "dict", "tuple")
_MOST_PIECES = 60


@dataclass(frozen=True)
class Error:
    """The exception that ended the first failing call, or that a top-level statement raised."""

    text: str  # such as "NameError: name 'x' is not defined"
    line: int  # from 1 within the statement that is edited, or 0 if it came in another
    name: str  # the name, attribute or module that the text says is missing, if any


@dataclass(frozen=True)
class Seen:
    """What a run of the program showed."""

    shapes: Mapping[str, str]  # such as "list of int", by name; under "f()", what f should return
    globals: frozenset[str]
    characters: Sequence[str]  # of the strings in its inputs, the commonest first
    set_up: Mapping[str, str]  # the top-level line that gives a global its first value
    error: Error | None = None


@dataclass(frozen=True)
class Piece:
    text: str
    shape: str
    cost: float  # 0 for a name, and more for what has to be built


def kind(shape: str) -> str:
    return shape.partition(" of ")[0]


def item(shape: str) -> str:
    return "str" if shape == "str" else shape.partition(" of ")[2]


def alike(one: str, other: str) -> bool:
    """An empty collection could hold anything, and one kind of collection can serve for another."""
    if one.startswith(other) or other.startswith(one):
        return True
    changeable = {kind(one), kind(other)} <= {"list", "set", "frozenset", "deque", "dict"}
    return changeable and (not item(one) or not item(other) or item(one) == item(other))


class Scope:
    """Of one function, with those around it."""

    def __init__(self, source: Source, function: Function | None, seen: Seen) -> None:
        self.source, self.function, self.seen = source, function, seen
        around = [function, *source.ancestors(function)] if function else []
        self._nodes = [node for f in around if isinstance(f, Function) for node in own_nodes(f)]

    @cached_property
    def locals(self) -> list[str]:
        names = (
            node.arg if isinstance(node, ast.arg) else node.id
            for node in self._nodes
            if isinstance(node, ast.arg)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        )
        return list(dict.fromkeys(names))

    @cached_property
    def parameters(self) -> list[str]:
        return [argument.arg for argument in self.function.args.args] if self.function else []

    @cached_property
    def names(self) -> list[str]:
        inner = [node.name for node in self._nodes if isinstance(node, Function)]
        return list(dict.fromkeys([*self.locals, *inner, *sorted(self.seen.globals)]))

    @cached_property
    def sequences(self) -> list[str]:
        """The locals that hold any number of items. A tuple that is only unpacked is a pair."""
        walked = set()
        for node in self._nodes:
            match node:
                case (
                    ast.For(iter=ast.Name(name))
                    | ast.comprehension(iter=ast.Name(name))
                    | ast.Call(ast.Name("len" | "enumerate" | "min" | "max"), [ast.Name(name), *_])
                    | ast.Subscript(ast.Name(name), ast.Name() | ast.UnaryOp() | ast.Slice())
                ):
                    walked.add(name)
        shapes = {name: self.seen.shapes.get(name, "") for name in self.locals}
        return [
            name
            for name, shape in shapes.items()
            if kind(shape) in (*COLLECTIONS, "str") and (shape != "tuple of int" or name in walked)
        ]

    @cached_property
    def returned(self) -> set[str]:
        """The kinds of value that it gives back, as far as they are known."""
        nodes = own_nodes(self.function) if self.function else ()
        values = (node.value for node in nodes if isinstance(node, ast.Return) and node.value)
        asked = self.seen.shapes.get(f"{self.function and self.function.name}()", "")
        return {asked, *(kind(self.shape(value)) for value in values)} - {"", "NoneType"}

    @cached_property
    def unused_parameters(self) -> list[str]:
        used = {node.id for node in self.source.nodes if isinstance(node, ast.Name)}
        return [name for name in self.parameters if name not in used]

    def crashed_with(self, *words: str) -> bool:
        error = self.seen.error
        return error is not None and any(word in error.text for word in words)

    def crashed_at(self, node: ast.expr | ast.stmt) -> bool:
        return self.seen.error is not None and self.seen.error.line == node.lineno

    def is_defined(self, name: str) -> bool:
        return name in self.names or name in self.seen.shapes or hasattr(builtins, name)

    def shape(self, node: ast.expr) -> str:
        """Empty where it is not known."""
        match node:
            case ast.Name(name):
                return self.seen.shapes.get(name, "")
            case ast.Attribute(ast.Name(name), attribute):
                return self.seen.shapes.get(f"{name}.{attribute}", "")
            case ast.Constant(value):
                return type(value).__name__
            case ast.Tuple([first, *_]) | ast.List([first, *_]) | ast.Set([first, *_]):
                return f"{type(node).__name__.lower()} of {self.shape(first)}".removesuffix(" of ")
            case ast.Tuple() | ast.List() | ast.Dict():
                return type(node).__name__.lower()
            case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("all" | "any")):
                return "bool"
            case ast.Call(ast.Name("sorted"), [whole]):
                return f"list of {item(self.shape(whole))}".removesuffix(" of ")
            case ast.Call(ast.Attribute(_, "count" | "index")):
                return "int"
            case ast.Subscript(whole, ast.Slice()):
                return self.shape(whole)
            case ast.Subscript(whole) if kind(self.shape(whole)) != "dict":
                return item(self.shape(whole))
            case ast.Call(ast.Name("len" | "abs" | "sum" | "int")):
                return "int"
            case ast.Call(ast.Name("list" | "set" | "tuple" as made), [whole]):
                return f"{made} of {item(self.shape(whole))}".removesuffix(" of ")
            case ast.BinOp(left, _, right):
                return self.shape(left) or self.shape(right)
            case ast.UnaryOp(ast.USub(), operand):
                return self.shape(operand)
        return ""

    @cached_property
    def pieces(self) -> list[Piece]:
        found: dict[str, Piece] = {}
        for piece in sorted((*self._named(), *self._written()), key=lambda piece: piece.cost):
            if piece.shape:
                found.setdefault(piece.text, piece)
        return list(found.values())[:_MOST_PIECES]

    def like(self, shape: str) -> Iterator[Piece]:
        return (piece for piece in self.pieces if shape and alike(piece.shape, shape))

    def pairs(self) -> Iterator[Piece]:
        return (piece for piece in self.like("tuple of int") if piece.text not in self.sequences)

    def collections(self) -> Iterator[Piece]:
        own = (
            p for p in self.pieces if p.text in self.locals or "." in p.text or not p.text.isupper()
        )
        return (p for p in own if kind(p.shape) in COLLECTIONS[:-1] and p.cost < 0.6)

    def limits(self) -> Iterator[tuple[str, str]]:
        """Pairs of numbers that a pair of indices may have to stay below."""
        for name in self.locals:
            shape = self.seen.shapes.get(name, "")
            if shape == "tuple of int" and name in self.parameters and name not in self.sequences:
                yield f"{name}[0]", f"{name}[1]"
            elif name in self.parameters and item(shape) in ("str", "list of int", "list of str"):
                yield f"len({name})", f"len({name}[0])"

    def _named(self) -> Iterator[Piece]:
        for name in self.names:
            shape = self.seen.shapes.get(name, "")
            if kind(shape) not in (*COLLECTIONS, "int", "str", "bool", "float"):
                continue
            if name not in self.locals:
                yield Piece(name, shape, 0.3)
                continue
            yield Piece(name, shape, 0)
            if shape == "tuple of int" and name not in self.sequences:
                yield from (Piece(f"{name}[{at}]", "int", 0.9) for at in (0, 1))
                yield Piece(f"{name}[0] * {name}[1]", "int", 1.2)
            elif kind(shape) in COLLECTIONS:
                yield Piece(f"len({name})", "int", 0.8)
                if shape == "tuple of str" and name not in self.parameters:  # a record
                    yield from (Piece(f"{name}[{at}]", "str", 0.9) for at in (0, 1))
                if kind(shape) in ("list", "tuple") and item(shape) != "int":
                    yield Piece(f"len({name}[0])", "int", 1)
                if kind(shape) == "list":
                    yield Piece(f"{name}[-1]", item(shape), 1)

    def _written(self) -> Iterator[Piece]:
        for node in self._nodes:
            match node:
                case ast.Subscript(ast.Subscript(slice=ast.Name(one)), ast.Name(other)):
                    yield Piece(f"({one}, {other})", "tuple of int", 0.3)
                case ast.Tuple([ast.Name(one), ast.Name(other)]) if (
                    self.shape(node) == "tuple of int"
                ):
                    yield Piece(f"({one}, {other})", "tuple of int", 0.3)
                    if isinstance(node.ctx, ast.Store):
                        yield Piece(f"{one} * {other}", "int", 1.1)
                case (
                    ast.Subscript(ctx=ast.Load())
                    | ast.Attribute()
                    | ast.BinOp()
                    | ast.Call(ast.Name("len"))
                ):
                    if len(text := self.source[node]) < 30 and "\n" not in text:
                        yield Piece(text, self.shape(node), 0.5)


def own_nodes(function: Function) -> Iterator[ast.AST]:
    """Not those inside the functions that it defines, nor its annotations."""
    unread: list[ast.AST] = [*function.args.args, *function.args.kwonlyargs, *function.body][::-1]
    while unread:
        node = unread.pop()
        yield node
        if not isinstance(node, Function | ast.arg):
            unread += reversed(list(ast.iter_child_nodes(node)))
