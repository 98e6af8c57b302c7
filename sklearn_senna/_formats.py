"""Each saved class has its own format number, and migrations that lead to it."""

from collections.abc import Callable
from typing import ClassVar

from ._types import State

# Turns a state of one format into the next.
Migration = Callable[[State], State]


class Versioned:
    """A class whose saved state carries a format number.

    When the state changes its meaning, append a function to the class's ``_migrations``. That
    raises its format by one; no other class's files change.
    """

    _migrations: ClassVar[tuple[Migration, ...]] = ()

    @classmethod
    def _format_version(cls) -> int:
        return 1 + len(cls._migrations)

    @classmethod
    def _stamped(cls, state: State) -> State:
        return {**state, "format_version": cls._format_version()}

    @classmethod
    def _migrated(cls, saved: State) -> State:
        """Give a saved state in the current format, without its number."""
        state = dict(saved)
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
