"""The kinds of style judge."""
