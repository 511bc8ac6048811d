"""How a course and its exercises are described. It knows no particular one."""
