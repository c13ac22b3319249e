"""The judges that `--to` alone picks. docs/methods.md has their design."""
