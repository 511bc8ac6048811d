"""A course's config, written afresh from the course, so that nothing else in the file can ship."""

import json
from dataclasses import replace

from grader.config.recipe import Recipe
from grader.engine.answer_key import dump_key, public_key
from grader.engine.recording import record
from grader.spec.course import Course

FORMAT = 1  # of the config, and of a packed exercise


def shipped_recipe(course: Course, with_solutions: bool) -> Recipe:
    """Its own exercises bring their public cases, and name no folder of the instructor's."""
    recipe = course.recipe if isinstance(course.recipe, Recipe) else Recipe()
    shipped = (
        replace(
            own,
            cases=_cases(course, id),
            solution=own.solution if with_solutions else "",
            folder=id,
        )
        # Own exercises come last in a course.
        for own, id in zip(recipe.own[::-1], [*course.exercises][::-1], strict=False)
    )
    return replace(recipe, own=tuple(shipped)[::-1])


def files(course: Course, name: str, with_solutions: bool) -> dict[str, bytes]:
    recipe = shipped_recipe(course, with_solutions)
    # As JSON, own exercises are never taken for a student's work.
    packed = {
        f"gridwalk-{own.folder}.json": json.dumps({"format": FORMAT, **own.texts()}, indent=1)
        for own in recipe.own
    }
    lines = [
        f"format = {FORMAT}",
        f"leave_out = {_toml(recipe.leave_out)}",
        f"add_bonus = {_toml(recipe.add_bonus)}",
        f"reveal_edits = {_toml(recipe.reveal_edits)}",
    ]
    if packed:
        lines.append(f"exercises = {_toml([*packed])}")
    lines += ["", "[points]", *(f"{_toml(id)} = {worth}" for id, worth in recipe.points), ""]
    return {file: text.encode() for file, text in {name: "\n".join(lines), **packed}.items()}


def _cases(course: Course, id: str) -> str:
    """With the right searches on them, for the replay."""
    cases = public_key(course)[id]
    searches = {id: record(course.exercises[id], cases)}
    return json.dumps(json.loads(dump_key({id: cases})) | {"searches": searches})


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
