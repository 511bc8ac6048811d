"""A line that only a newer Python can read, put so that 3.11 can. The site runs the newest."""

import ast
import re
from contextlib import suppress

_WIDEST = 1000
_LITERAL = r"""[a-zA-Z]{0,2}(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_IN_CODE = re.compile(rf"""\b(?i:f|fr|rf)(?P<opens>["'])|{_LITERAL}|#.*|\w+|.""")
_IN_TEXT = re.compile(r"\{\{|\\[^{]|.")
_IN_A_FIELD = re.compile(rf"(?P<literal>{_LITERAL})|\w+|.")
_STATEMENTS = {
    r"^(\s*)type +(\w+)(?:\[[^=]*\])? *=(?!=)": r"\1\2 = lambda:",  # an alias is lazy too
    r"^(\s*(?:async +)?def +\w+)\[[^()]*\](?=\()": r"\1",
    r"^(\s*except) +([\w.]+(?: *, *[\w.]*[A-Z]\w+)+) *:": r"\1 (\2):",
}


def for_older_python(line: str) -> str | None:
    """None if it has nothing of the kind."""
    if len(line) > _WIDEST:
        return None
    older = _with_plain_f_strings(line)
    for pattern, replacement in _STATEMENTS.items():
        older = re.sub(pattern, replacement, older)
    return None if older == line else older


def _with_plain_f_strings(line: str) -> str:
    """Before 3.12, a field could hold neither its f-string's own quote nor a backslash."""
    parts, quote, depth, at = [], "", 0, 0
    while token := (_IN_A_FIELD if depth else _IN_TEXT if quote else _IN_CODE).match(line, at):
        text, at = token[0], token.end()
        if token.lastgroup == "opens":
            quote = token["opens"]
        elif token.lastgroup == "literal":
            text = _without(quote, text)
        elif quote and text == "{":
            depth += 1
        elif depth and text == "}":
            depth -= 1
        elif text == quote and not depth:
            quote = ""
        parts.append(text)
    return line if quote else "".join(parts)


def _without(quote: str, literal: str) -> str:
    other = "'" if quote == '"' else '"'
    if "\\" not in literal and (quote not in literal or other not in literal):
        return literal.replace(quote, other)
    with suppress(SyntaxError, ValueError):
        if isinstance(text := ast.literal_eval(literal), str):
            return f"bytes({[*text.encode()]}).decode()"
    return literal
