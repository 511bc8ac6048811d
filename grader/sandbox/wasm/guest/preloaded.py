"""Import the standard modules that the student's Pyodide holds in memory from the start.

The site keeps a snapshot of that memory, so that a later visit does not compile them again.
"""

import importlib

_FOR_THE_SANDBOX = (
    *("ast", "asyncio", "concurrent.futures.process", "faulthandler", "json", "multiprocessing"),
    *("random", "reprlib", "subprocess"),
)
# Otherwise each job that imports one would compile it.
_FOR_STUDENTS = ("copy", "dataclasses", "fractions", "heapq", "pprint", "queue", "typing")

for _name in (*_FOR_THE_SANDBOX, *_FOR_STUDENTS):
    importlib.import_module(_name)
