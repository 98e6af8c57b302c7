"""Forward passes and decoders in NumPy and Numba, which never import TensorFlow."""
