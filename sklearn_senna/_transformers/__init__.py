"""Frozen Hugging Face models. PyTorch is imported only when one is loaded."""
