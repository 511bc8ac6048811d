"""Rewrite code so that its sets yield their items in another order.

A fair question has the same answer in every order, since nobody can work Python's out by hand.
"""

import ast
from functools import lru_cache

_PRELUDE = """
class _Reordered:
    def __iter__(self):
        return iter(sorted(super().__iter__(), key=repr, reverse={reverse}))
class _Frozen(_Reordered, frozenset):
    pass
class _Set(_Reordered, set):
    def pop(self):
        for item in self:
            self.remove(item)
            return item
        return super().pop()
def _reordered(value, kinds={{set: _Set, frozenset: _Frozen}}):
    return kinds[value.__class__](value) if value.__class__ in kinds else value
"""
_MAY_MAKE_A_SET = ast.Set | ast.SetComp | ast.Call | ast.BinOp


class _Wrapper(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern | ast.arg):
            return node
        self.generic_visit(node)
        if isinstance(node, ast.For | ast.comprehension):
            node.iter = _wrapped(node.iter)
        return _wrapped(node) if isinstance(node, _MAY_MAKE_A_SET) else node


def _wrapped(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("_reordered"), [node], [])


@lru_cache(maxsize=64)
def reordered(source: str, reverse: bool) -> str:
    return _PRELUDE.format(reverse=reverse) + ast.unparse(_Wrapper().visit(ast.parse(source)))
