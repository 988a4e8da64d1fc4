"""The tagger: a small transformer that marks what matters in a window of talk, and which words say it."""
