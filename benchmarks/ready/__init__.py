"""What the scripts that make the ready models of entities share."""
