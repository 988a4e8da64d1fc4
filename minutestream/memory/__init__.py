"""What is known across meetings: pure functions and indexes over lessons, verdicts and notes. See docs/memory.md."""
