"""The course in a browser. `build` writes the site, and `api` answers its page."""
