"""What a model is shown, and why: pure functions from candidates to a budgeted package. See docs/context.md."""
