"""How each function is called. These are sent into the student's process: see `Driver`."""
