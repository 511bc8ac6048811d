"""The code that runs in the student's process. It gets inputs, and never an expected value."""
