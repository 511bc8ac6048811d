"""Turn a student's files, as bytes, into a Submission of parsed statements. No code is run."""
