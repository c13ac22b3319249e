"""The public functions, one per command. Each loads its heavy libraries only when called."""
