"""Reading users' files, and writing ours so that a crash loses nothing."""
