"""The topic catalogue, and which partition a key belongs to."""
