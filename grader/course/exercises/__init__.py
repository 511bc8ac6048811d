"""A module per exercise. Each defines `drive` and `EXERCISE`; docs/architecture.md says how."""
