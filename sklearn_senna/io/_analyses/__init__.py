"""What an Analyzer found in raw texts, and the formats in which it is written."""
