"""Results as terminal text, HTML and replays. Nothing here runs student code."""
