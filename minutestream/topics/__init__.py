"""The topic catalogue, the wire format, and the producer and subscriber."""
