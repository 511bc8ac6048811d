"""From bytes to a Submission: decoding, notebooks, LMS downloads."""
