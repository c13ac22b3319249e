"""The corpora that can be built, each in a file or folder of its own."""
