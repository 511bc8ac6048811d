"""Run student code under limits. Nothing outside this package runs it."""
