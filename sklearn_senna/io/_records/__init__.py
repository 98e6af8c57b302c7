"""Records of raw text: read as they come, and written again with all that was not changed."""
