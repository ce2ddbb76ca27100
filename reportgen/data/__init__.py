"""Readers, and the one analysis sample."""
