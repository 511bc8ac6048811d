"""Things that a rule may ask about, as regular expressions for the student's code.

The code is as `ast.unparse` writes it, without comments or docstrings. A pattern only decides
whether a question is asked, and never a score or the name of a mistake.
"""


def _inside(opening: str, wanted: str) -> str:
    """Match `wanted` anywhere in the block that begins with `opening`."""
    return rf"(?m)^( *){opening}.*\n(?:\1 .*\n|\n)*?\1 .*{wanted}"


RECURSION = _inside(r"def (\w+)\(", r"\b\2\(")
RETURN_IN_A_LOOP = _inside("(?:for|while) ", r"\breturn\b")
LOOP_LEFT_EARLY = _inside("(?:for|while) ", r"\b(?:return|break)\b")
REMOVAL_IN_A_LOOP = _inside("for ", r"(?:\.remove\(|\.pop\(|\bdel )")
STACK = r"\.pop\((?:-1)?\)|\.appendleft\(|\.insert\(0,|LifoQueue"
QUEUE = r"\.popleft\(\)|\.pop\(0\)|Queue\("
SET = r"set\(|\{[^{}:\n]+\}"
DICT = r"dict\(|Counter\(|\{\}|\{[^{}\n]+:"
SET_OF_A_NAME = r"\bset\(\w+\)"
ELIF = r"\belif\b"
GENERATOR = r"\byield\b"
