"""Made-up students' work, and what a copier would do to it."""

import ast
import random

from grader.config.courses import default_course
from grader.course import FILES
from tests.tables import CORRECT, WRONG, entries

COURSE = default_course()
_DEAD = (
    "unused_{n} = {n}",
    "if False:\n    print('debug')",
    "print('here', {n})",
    "spare_{n} = [k for k in range(2)]",
    # These two are not recognised as dead, so they count against a match.
    "tries_{n} = 0\ntries_{n} = max(tries_{n}, 1)",
    "if len(str({n})) > 99:\n    raise ValueError('never')",
)


def independent_work():
    """Whole submissions by name. Each is written below the stub, as in a notebook."""
    found = {}
    for entry in [*CORRECT, *entries("independent")]:
        found.setdefault(f"{entry.table}.py", []).append(entry)
    return {
        f"{maze.name}+{knight.name}": _below_stubs(
            {"maze.py": maze.source, "knight.py": knight.source}
        )
        for maze, knight in zip(found["maze.py"], found["knight.py"], strict=True)
    }


def one_authors_work(count):
    """No function twice, but many in tests/programs/wrong are one program with a line changed."""
    works = [dict.fromkeys(COURSE.stubs, "") for _ in range(count)]
    for id, file in FILES.items():
        pool = [entry.source for entry in WRONG if entry.table == id]
        random.Random(id).shuffle(pool)
        for work, source in zip(works, pool, strict=False):
            work[file] += source
    return {f"wrong-{number}": _below_stubs(work) for number, work in enumerate(works)}


def _below_stubs(work):
    return {file: f"{COURSE.stubs[file]}\n\n{text}" for file, text in work.items()}


def disguised(source, chance):
    """Renamed, reordered, recommented, reformatted, stripped, and with some dead code."""
    tree = ast.parse(source)
    last = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    functions = list(last.values())
    chance.shuffle(functions)
    tree.body = [node for node in tree.body if not isinstance(node, ast.FunctionDef)] + functions
    _rename(tree, chance)
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        _rework(function, chance)
    tree.body += ast.parse("def spare(items):\n    return sorted(set(items))[::-1]").body
    lines = ast.unparse(tree).replace("    ", chance.choice(["  ", "\t", "    "])).split("\n")
    remarks = ["", "", "", "  # my own idea", "  # check this\n"]
    return "\n".join(line + chance.choice(remarks) for line in lines) + "\n"


def _rename(tree, chance):
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    methods = {id(m) for n in nodes if isinstance(n, ast.ClassDef) for m in n.body}
    named = [
        n for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef) and id(n) not in methods
    ]
    own = sorted((own | {n.name for n in named}) - FILES.keys())
    new = {old: f"v{n}" for old, n in zip(own, chance.sample(range(999), len(own)), strict=True)}
    for node in named:
        node.name = new.get(node.name, node.name)
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = new[node.arg], None
        elif isinstance(node, ast.Nonlocal | ast.Global):
            node.names = [new.get(name, name) for name in node.names]


def _rework(function, chance):
    function.returns = None
    body = function.body
    if ast.get_docstring(function) and len(body) > 1:
        del body[0]
    if len(body) > 1 and all(isinstance(s, ast.Assign) for s in body[:2]):
        one, other = ({n.id for n in ast.walk(s) if isinstance(n, ast.Name)} for s in body[:2])
        if not one & other:
            body[:2] = body[1], body[0]
    if chance.random() < 0.5:
        place = chance.randrange(len(body))
        body[place:place] = ast.parse(chance.choice(_DEAD).format(n=chance.randrange(99))).body
