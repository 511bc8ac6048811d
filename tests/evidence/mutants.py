"""Grade every mutant that cosmic-ray makes of the solutions: python -m tests.evidence.mutants

A mutant that keeps full marks under any key must be listed, with the reason that it still
meets the contract, in equivalent-mutants.toml.
"""

import ast
import difflib
import sys
import tomllib
from itertools import count
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.mutating import mutate_code

from grader.course import EXERCISES
from tests.evidence.verdicts import scores_of_all
from tests.tables import SOLUTIONS

SEEDS = (1, 2, 3)


class WithoutTypes(ast.NodeTransformer):
    """Annotations are never evaluated, so a change to one is no mutant."""

    def visit_FunctionDef(self, node):
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node):
        return ast.arg(node.arg)


def behaviour(source):
    return {
        getattr(node, "name", None) or ast.unparse(node).split()[0]: ast.dump(node)
        for node in WithoutTypes().visit(ast.parse(source)).body
    }


def mutants():
    """(the exercise that it changes, the changed line, its files), each once."""
    operators = [plugins.get_operator(name) for name in plugins.operator_names()]
    for file, source in SOLUTIONS.items():
        original, seen = behaviour(source), set()
        for operator in (kind() for kind in operators if not kind.arguments()):
            for occurrence in count():
                mutant = mutate_code(source, operator, occurrence)
                if mutant is None:
                    break
                changed = [n for n, tree in behaviour(mutant).items() if tree != original.get(n)]
                id = {"MOVES": "knight_moves"}.get(*changed * 2) if changed else None
                if id in EXERCISES and mutant not in seen:
                    seen.add(mutant)
                    diff = difflib.ndiff(source.splitlines(), mutant.splitlines())
                    new = " ".join(
                        line[1:].split("  # ")[0].strip() for line in diff if line[0] == "+"
                    )
                    yield id, new, {file: mutant.encode()}


if __name__ == "__main__":
    listed = tomllib.loads(Path(__file__).with_name("equivalent-mutants.toml").read_text())
    reasons = {
        (id, line): entry["reason"]
        for id in listed
        for entry in listed[id]
        for line in entry["lines"]
    }
    made = list(mutants())
    found = scores_of_all([(files, id) for id, _, files in made], SEEDS)
    survivors = {
        (id, line): row
        for (id, line, _), row in zip(made, found, strict=True)
        if max(row) == EXERCISES[id].points
    }
    for (id, line), row in survivors.items():
        print(f"{id}: {line}\n    {reasons.get((id, line), f'NOT EXPLAINED; scores {row}')}")
    for id, line in reasons.keys() - survivors.keys():
        print(f"{id}: {line}\n    LISTED, BUT DOES NOT SURVIVE")
    unexplained = survivors.keys() - reasons.keys()
    print(
        f"{len(made)} mutants, under the public key and {len(SEEDS)} seeds: "
        f"{len(made) - len(survivors)} lose points under every key, "
        f"{len(survivors)} survive, {len(unexplained)} unexplained"
    )
    sys.exit(survivors.keys() != reasons.keys())
