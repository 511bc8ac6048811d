"""The answer key, judging, scoring and the result types."""
