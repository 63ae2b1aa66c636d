"""The command line, apart from its entry point."""
