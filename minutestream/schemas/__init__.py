"""The events, their Avro schemas, and the ClickHouse tables that hold them."""
