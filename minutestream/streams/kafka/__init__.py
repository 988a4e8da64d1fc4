"""The Kafka runtime: Faust workers that drive the same step and the same commit as the embedded one."""
