"""The one way to fit a network. Only ``in_keras`` loads TensorFlow, and it is imported last."""
