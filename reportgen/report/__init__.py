"""Results to a document, and a document to files. Formats numbers, computes none."""
