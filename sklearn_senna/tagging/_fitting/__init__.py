"""From labelled sentences and parameters to a fitted tagger."""
