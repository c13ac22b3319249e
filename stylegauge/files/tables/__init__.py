"""Tables as people save them, recognised by content."""
