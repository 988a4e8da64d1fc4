"""Runs that answer a question."""
