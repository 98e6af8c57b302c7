"""From the scores of a tagger to its tags and spans, with their probabilities."""
