from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from grader.cli import shipping
from grader.cli.console import building, say
from grader.config import load
from grader.site.build import build_site, require_room
from grader.site.packages import PINNED, fetched
from grader.site.preview import server


def run(folder: Path, serve: bool, port: int, packages: Path | None, config: Path | None) -> int:
    course = load(config).course
    shipping.refuse_filled_stubs()
    require_room(folder)
    kept = fetched(PINNED, packages or user_cache_path("gridwalk") / "npm", building)
    size = build_site(folder, course, shipping.handout_kit(course), kept)
    say(
        f"Wrote {folder} ({size / 1e6:.1f} MB): the lessons, an editor and a check out of "
        f"{course.maximum:g} points, and no solution. Copy all of it to any web space."
    )
    if not serve:
        say("To look at it first, add --serve.")
        return 0
    with server(folder, port) as preview, suppress(KeyboardInterrupt):
        say(f"Open http://127.0.0.1:{port}/ in a browser. Ctrl-C ends the preview.", "bold")
        preview.serve_forever()
    return 0
