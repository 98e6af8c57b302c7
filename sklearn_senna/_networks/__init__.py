"""Each network, described once. Nothing here imports Keras or Numba.

A description is a ``forward`` method over the ``operations``. Running it with one implementation
of those lists its weights, with another builds its Keras model, and with a third predicts.
"""
