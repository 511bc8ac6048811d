"""The real `nbgrader` command, forked from one process, because importing it takes seconds."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def nbgrader_at(home):
    """Gives a function that runs one command, and returns what it printed."""
    private = {"HOME": home, "JUPYTER_CONFIG_DIR": home, "JUPYTER_DATA_DIR": home / "data"}
    log = home / "command.log"

    def run(*arguments, cwd, code=0, env=()):
        order = [[*map(str, arguments)], str(cwd), dict(env), str(log)]
        print(json.dumps(order), file=server.stdin, flush=True)
        ended_with, said = int(server.stdout.readline()), log.read_text("utf-8")
        assert (ended_with, "Traceback" in said) == (code, False), said
        return said

    with subprocess.Popen(
        [sys.executable, "-P", __file__],
        env={**os.environ, **{name: str(path) for name, path in private.items()}},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        yield run


def serve():
    import gc
    import signal

    from nbgrader.apps.nbgraderapp import main

    import grader.notebook.autograde  # noqa: F401

    gc.freeze()
    for line in sys.stdin:
        arguments, cwd, env, log = json.loads(line)
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        signal.alarm(300)
        os.chdir(cwd)
        os.environ.update(env)
        with open(os.devnull) as nothing, open(log, "w") as output:
            for file, descriptor in ((nothing, 0), (output, 1), (output, 2)):
                os.dup2(file.fileno(), descriptor)
        sys.argv = ["nbgrader", *arguments]
        sys.exit(main())


if __name__ == "__main__":
    serve()
