"""Personal data in text: finding it, masking it, and what it means for a run. See docs/privacy.md."""
