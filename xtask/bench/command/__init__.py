"""The `alphaloss` command, from file to file."""
