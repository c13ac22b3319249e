"""The judges that `--to` alone picks. docs/styles.md has their design."""
