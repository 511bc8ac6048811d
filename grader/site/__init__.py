"""The course in a browser. `build` writes it, and `desk` answers the page from inside it."""
