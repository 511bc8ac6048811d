"""Grading a class: who is who, each student's total, stored results and alike code."""
