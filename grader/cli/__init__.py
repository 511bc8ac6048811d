"""The commands: each parses its arguments, calls the other packages and prints."""
