"""The format numbers of saved classes, and the migrations from one format to the next."""

import operator
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any, ClassVar

from .._utils.types import State

# Turns a state of one format into the next.
Migration = Callable[[State], State]

_PATH = "(path)"


def _portable(value: Any) -> Any:
    """Write paths as text, since a Path's class differs between systems and releases of Python."""
    if isinstance(value, PurePath):
        return {_PATH: value.as_posix()}
    return _mapped(_portable, value)


def _with_paths(value: Any) -> Any:
    """Undo :func:`_portable`."""
    if type(value) is dict and value.keys() == {_PATH}:
        return Path(value[_PATH])
    return _mapped(_with_paths, value)


def _mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Give a list, tuple or dict with its values changed, or the same one if none does."""
    if type(value) not in (list, tuple, dict):
        return value
    old = list(value.values() if type(value) is dict else value)
    new = [item if type(item) is str else function(item) for item in old]
    if all(map(operator.is_, old, new)):
        return value
    return dict(zip(value, new, strict=True)) if type(value) is dict else type(value)(new)


def without(name: str) -> Migration:
    """Give the migration that drops an attribute."""
    return lambda state: {key: value for key, value in state.items() if key != name}


class Versioned:
    """A class whose saved state carries a format number.

    When the state changes its meaning, append a function to the class's ``_migrations``. That
    raises its format by one; no other class's files change. ``dict`` serves as a migration
    that changes nothing.
    """

    _migrations: ClassVar[tuple[Migration, ...]] = ()

    @classmethod
    def _format_version(cls) -> int:
        return 1 + len(cls._migrations)

    @classmethod
    def _stamped(cls, state: State) -> State:
        """Give a state as it is saved: with its format's number, and its paths as text."""
        parameters = {name: _portable(v) for name, v in state.items() if not name.endswith("_")}
        return {**state, **parameters, "format_version": cls._format_version()}

    @classmethod
    def _migrated(cls, saved: State) -> State:
        """Give a saved state in the current format, without its number."""
        state = {name: v if name.endswith("_") else _with_paths(v) for name, v in saved.items()}
        version = state.pop("format_version", None)
        if version not in range(1, cls._format_version() + 1):
            raise ValueError(
                f"this {cls.__name__} was saved in format {version!r}, but this release of "
                f"sklearn_senna reads its formats up to {cls._format_version()}. Upgrade "
                "sklearn_senna."
            )
        for migrate in cls._migrations[int(version) - 1 :]:
            state = migrate(state)
        return state


def damaged(problem: str) -> ValueError:
    return ValueError(f"the model is damaged: {problem}. Load another copy, or fit it again.")
