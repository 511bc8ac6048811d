"""Copying: pairs of students whose code is alike, as evidence for a person to read."""
