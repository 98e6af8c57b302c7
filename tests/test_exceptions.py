import pickle

import pytest

from sklearn_senna.exceptions import Argument, InputError, Place, UnmarkedTextWarning
from sklearn_senna.io import read_annotations, read_conll


def test_an_error_has_fields_and_survives_another_process(tmp_path):
    (path := tmp_path / "a.conll").write_bytes(b"Orla O\ncaf\xe9 O\n")
    with pytest.raises(InputError) as caught:
        read_conll(path)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, ValueError)
        assert error.where == Place(str(path), 2)
        assert error.problem == "byte 0xe9 is not valid utf-8."
        assert error.arguments[0] == Argument("encoding", "latin-1")
        assert str(error) == f"{path}, line 2: {error.problem} {error.advice}"


def test_only_advice_is_respelled_and_never_the_users_text():
    with pytest.raises(InputError) as caught:
        read_annotations([("overlap='x'", [(0, 11, "A"), (0, 7, "B")])])
    message = caught.value.message(lambda argument: f"<{argument.name}>")
    assert "overlap='x'" in message
    assert "pass <overlap> to" in message


def test_a_warning_has_a_class_and_points_at_the_caller():
    with pytest.warns(UnmarkedTextWarning) as caught:
        read_annotations([("Rain fell", [])])
    assert caught[0].filename == __file__
    assert Argument("empty", "drop") in caught[0].message.arguments
