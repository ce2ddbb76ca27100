"""What ties results to their inputs: provenance and drift."""
