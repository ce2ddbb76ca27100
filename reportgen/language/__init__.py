"""Expressions and model terms: the one small language that a spec may use."""
