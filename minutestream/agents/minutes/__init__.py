"""The minutes agent: from tagged talk to items, suggestions and written-up topics."""
