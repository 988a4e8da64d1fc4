"""The batch step, and the runtime that drives it."""
