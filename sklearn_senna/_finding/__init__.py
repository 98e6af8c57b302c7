"""From texts to spans: the batch of documents, and the finders that search it."""
