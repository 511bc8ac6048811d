"""Recognise lines that do not belong in Python, such as prose, prompts and pasted feedback."""

import ast
import builtins
import keyword
import re
import unicodedata
from collections.abc import Collection, Sequence

_WIDEST = 500  # characters of a line that are looked at
_STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(["'].*)|#.*""")
_FENCE = re.compile(r"\s*(?:```|~~~)|[^#'\"]*```\s*$")
_NEEDS_A_FUNCTION = re.compile(
    r"[\s\d.>|:]*(?:(?:if|elif|else|for|while)\b.*:\s*)?(?:return|yield|nonlocal)\b"
)
_CURLY_QUOTES = re.compile("[\u2018-\u201f]")
_PASTED = {
    r"\s*[<=>]{7}": "this is the marker of a merge conflict. Keep one version and delete the marks",
    r"\s*(?:>>>|\.\.\.(?= +\S)|In ?\[[ \d]*\]:)": "this line begins with a prompt. Delete that",
    r"\s*(?://|/\*)|.*(?:[:;,(\[{]\s*//|\s/\*|\*/\s*$)": "a comment in Python begins with #, "
    "not with // or /*",
}
_SLASHES_AND_WORDS = re.compile(r"\s//\s*[A-Za-z]+,? +[A-Za-z][^:]*$")
_LINE_NUMBER = re.compile(
    r"\d+[:.|]?(?:\s|$|def )|\s+\d+[:.|]?\s+(?!(?:if|for|in|and|or|else)\b)[A-Za-z\"]"
)
_PLAIN_WORDS = re.compile(r"[\s\d.)*>-]*((?:[A-Za-z']+(?:[:.]? |, (?=[a-z]+ )|[:.!?]?$))+)")
_DEFINITION = re.compile(r"[\W\d]*(?:In ?\[[ \d]*\]: *)?(?:async\s+)?def\s+(\w+)")
_MISTYPED_DEFINITION = re.compile(
    r"(?!Traceback )(?:(\w+) +)?(\w+) ?\(.*\)(?: *->.*)? *[:{]\s*(?:#.*)?$"
)
_ASSIGNED = re.compile(r"\s*(?:for ([\w, ()]+) in |([\w, ]+)(?::[^=]*)?=(?!=)|class (\w+))")

_OPENS_STATEMENT = re.compile(r"\s+(?:print\(|\w+ = |from unittest\.mock |def \w+\()")
_FEEDBACK_TEXT = re.compile(r"\s*(?:#|$|Try it, at the end|(?:Stuck|Watch): +gridwalk |Score: \d)")
_LONGEST_STATEMENT = 60  # lines


def cause(line: str, around: Sequence[str]) -> str | None:
    """Say why `line` is not Python, or return None if Python's own message is as plain."""
    code = _STRING_OR_COMMENT.sub(lambda m: '""' if m[1] else m[2] or "", line[:_WIDEST])
    if is_fence(line):
        return "this is a Markdown fence (```), not Python. Delete it"
    for pattern, problem in _PASTED.items():
        if re.match(pattern, code):
            return problem
    if _SLASHES_AND_WORDS.search(code) and not re.match(r"\s*(?:if|elif|while|for)\b", code):
        return "a comment in Python begins with #, not with //"
    if is_prose(line):
        return "this is text, not Python. Delete it, or put # in front of it"
    if _LINE_NUMBER.match(code):
        return "this line begins with a line number. Delete that"
    if quote := _CURLY_QUOTES.search(code):
        return f"{quote[0]} is a curly quote. Type a straight one (\" or ') in its place"
    for character in code:
        if not character.isascii() and not f"a{character}".isidentifier():
            name = unicodedata.name(character, "character").lower()
            return f"Python cannot read the {name} (U+{ord(character):04X}). Type the line again"
    usual = next((other[0] for other in around if other.strip() and other[0] in " \t"), None)
    if usual and line.removesuffix(line.lstrip()).strip(usual):
        return "the indents mix tabs and spaces. Use spaces only"
    return None


def is_fence(line: str) -> bool:
    return bool(_FENCE.match(line[:_WIDEST]))


def needs_a_function(line: str) -> bool:
    """Whether the line has `return`, `yield` or `nonlocal`, which only a function may hold."""
    return bool(_NEEDS_A_FUNCTION.match(line[:_WIDEST]))


def is_prose(line: str) -> bool:
    """Whether the line opens with three plain words in a row, none of them a keyword."""
    opening = _PLAIN_WORDS.match(line[:_WIDEST])
    words = re.findall(r"[A-Za-z']+", opening[1]) if opening else []
    if not words or keyword.iskeyword(words[0]) or " = " in line:
        return False
    keywords = [keyword.iskeyword(word.lower()) for word in words]
    return any(not any(keywords[n : n + 3]) for n in range(len(words) - 2))


def function_name(lines: Sequence[str]) -> str | None:
    """Return the name of the function that these lines were meant to define, if any."""
    header = next((line for line in lines if not line.startswith("@")), "")[:_WIDEST]
    if "#" not in header.partition("def")[0] and (named := _DEFINITION.match(header)):
        return named[1]
    mistyped = _MISTYPED_DEFINITION.match(header)
    if mistyped and not any(keyword.iskeyword(word or "") for word in mistyped.groups()):
        return mistyped[2]
    return None


def assigned_names(line: str) -> set[str]:
    """Return the names that one line would assign or import."""
    line = line[:_WIDEST].partition("#")[0]
    if assigned := _ASSIGNED.match(line):
        return set(re.findall(r"\w+", assigned[1] or assigned[2] or assigned[3]))
    return set(re.findall(r"\w+", line.partition("import ")[2])) - {"as"}


def intended_names(lines: Sequence[str]) -> frozenset[str]:
    """Return the top-level names that a broken statement was meant to bind."""
    if function := function_name(lines):
        return frozenset({function})
    first = lines[0][:_WIDEST]
    if re.match(r"(?:if|for|while|try|with)\b", first):
        return frozenset().union(*map(assigned_names, lines))
    if (re.match(r"\w+ [\w.]+ \w+ ", first) and not is_prose(first)) or first.startswith("from "):
        listed = " ".join(line.partition("#")[0] for line in lines).split()[3:]
        return frozenset(re.findall(r"\w+", " ".join(listed))) - {"as"}
    # With no `=` to go by, the first word is the best guess: `LIMITS (1, 2)`.
    return frozenset(assigned_names(first) or re.findall(r"^\s*(\w+)(?: *[-:=]| +[(\[{])", first))


def try_it_start(block: Sequence[str], functions: Collection[str]) -> int | None:
    """Return the row at which our "Try it" lines were pasted into a function, or None.

    Pasted with the terminal's indent, they are a syntax error, or make the function call itself.
    They are known by printing calls on data of their own, and using nothing from the function.
    `functions` are those that the file defines at its top level.
    """
    ending = _last_statements(block)
    if not ending:
        return None
    above = set(re.findall(r"\w+", "\n".join(block[: ending[-1][0]]))).difference(functions)
    classes = re.findall(r"\b([A-Z]\w*)\(\)", "\n".join(block[ending[-1][0] :]))
    above -= {*vars(builtins), *classes}  # a paste may create the step counter that it passes
    above.update(*(_bound(node) for _, node in ending))
    start, unbound, tries_a_call = None, set[str](), False
    for row, node in ending:
        is_a_try = _prints_a_call(node)
        if not isinstance(node, ast.Expr | ast.ImportFrom) and not unbound & _bound(node):
            break
        tries_a_call |= is_a_try
        unbound = (unbound - _bound(node)) | (_free_names(node) & above)
        if tries_a_call and not unbound and (is_a_try or not isinstance(node, ast.Expr)):
            start = row
    if start is not None and block[start - 1].lstrip().startswith("Try it"):
        return start - 1
    return start


def _last_statements(block: Sequence[str]) -> list[tuple[int, ast.stmt]]:
    """Return the closing statements that look like "Try it" lines, last first, with their rows."""
    found: list[tuple[int, ast.stmt]] = []
    pending: list[str] = []
    for row in range(len(block) - 1, 0, -1):
        line = block[row]
        if _FEEDBACK_TEXT.match(line):
            continue
        pending.insert(0, line)
        if len(pending) > _LONGEST_STATEMENT:
            break
        if _OPENS_STATEMENT.match(line) and (node := _one_statement(pending)):
            found.append((row, node))
            pending = []
        elif not found and not line.partition("#")[0].rstrip().endswith(")") and len(pending) == 1:
            break
    return found


def _one_statement(lines: list[str]) -> ast.stmt | None:
    try:
        body = ast.parse("\n".join(lines).lstrip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return body[0] if len(body) == 1 else None


def _prints_a_call(node: ast.stmt) -> bool:
    """Whether the statement calls a function that is not built in, with literal data."""
    return isinstance(node, ast.Expr) and any(
        isinstance(call, ast.Call)
        and isinstance(call.func, ast.Name)
        and call.func.id not in vars(builtins)
        and any(isinstance(given, ast.Tuple | ast.List | ast.Constant) for given in call.args)
        for call in ast.walk(node)
    )


def _bound(node: ast.stmt) -> set[str]:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.FunctionDef(name=name):
            return {name}
    return set()


def _free_names(node: ast.stmt) -> set[str]:
    parts = list(ast.walk(node.value if isinstance(node, ast.Assign) else node))
    names = [part for part in parts if isinstance(part, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {part.arg for part in parts if isinstance(part, ast.arg)}
    return {name.id for name in names} - own
