"""Agents: each is a state, `evolve` and `decide`, with no input or output of its own."""
