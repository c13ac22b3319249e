"""The command line: arguments in, one call to the api, output out."""
