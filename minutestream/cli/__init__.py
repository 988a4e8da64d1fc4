"""The command line. Heavy imports wait inside the commands, so that `--help` and `read` start at once."""
