"""What a user can do, whichever door they come through."""
