"""What runs in the student's process. It holds inputs only: no expected value, no judge."""
