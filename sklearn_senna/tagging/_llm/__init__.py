"""Ask a language model for entities: the prompt, and the client that sends it."""
