"""The work of a run, done off the stream: recall, the cascade of models, and the checks on what they reply."""
