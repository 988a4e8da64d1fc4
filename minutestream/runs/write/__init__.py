"""A chat model writes the minutes, and each entry is checked before it is taken."""
