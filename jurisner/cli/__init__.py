"""The command line. Each command imports its work only when called, to start quickly."""
