"""The sentence encoder, and the small trained heads on top of it."""
