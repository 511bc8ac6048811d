"""Makes cases, judges and scores a submission, and searches for a repair."""
