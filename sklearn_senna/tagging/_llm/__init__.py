"""Ask a language model for entities: the prompt, the client that sends it, and its cache."""
