"""Minutes as Markdown, JSON, DOCX and HTML."""
