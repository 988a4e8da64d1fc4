"""The commit log in ClickHouse, and queries on it."""
