"""The sentences, pages and theme of a report."""
