"""What each saved model answered when it was saved."""

import joblib
import numpy as np


def saved_answers(path):
    """Give the name of a method of the model in this file, its input, and its answers."""
    method, X, answers = joblib.load(path.with_name("answers.joblib"))[path.stem]
    if path.parent.name == "format1":  # which did not take "e\u0301" for "é", as all models now do
        pairs = [pair for pair in zip(X, answers, strict=True) if "\u0301" not in str(pair[0])]
        X, answers = map(list, zip(*pairs, strict=True))
    return method, X, answers


def assert_alike(found, expected):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        found, expected = list(map(found.get, expected)), list(expected.values())
    if isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, float | np.ndarray):
        np.testing.assert_allclose(found, expected, atol=1e-4 if np.ndim(expected) else 1e-3)
    else:
        assert found == expected
