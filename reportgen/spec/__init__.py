"""The schema of a spec, and YAML with line numbers."""
