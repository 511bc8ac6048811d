"""The runner in a browser's worker: a second Pyodide, which takes turns with the grader's own."""
