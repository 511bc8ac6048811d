"""What Gradescope's `run_autograder` starts, given the folder that it runs in."""

import sys
from pathlib import Path

from grader.classroom.autograder import run_autograder
from grader.config import load

if __name__ == "__main__":
    root = Path(sys.argv[1])
    run_autograder(load(root / "source" / "config.toml").course, root)
