"""Many submissions: workers, stored results, exports and what is handed out."""
