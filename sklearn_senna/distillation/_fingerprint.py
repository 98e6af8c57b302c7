"""Tell whether a teacher is still the one whose answers a cache holds."""

import inspect
import sysconfig
from collections.abc import Collection, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, Self

from joblib.hashing import NumpyHasher
from sklearn.base import BaseEstimator

from .._utils.types import State

# A function may count or log its calls in one of these, which makes it no other teacher.
_RECORDS = (list, dict, set, int)
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def _is_callers(function: object) -> bool:
    """A library's function is known by its name, and the caller's own by its code."""
    if not isinstance(function, FunctionType):
        return False
    is_ours = (function.__module__ or "").partition(".")[0] == "sklearn_senna"
    return not is_ours and not function.__code__.co_filename.startswith(_INSTALLED)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _variables(holder: Any) -> State:
    """Give all that a function's or a callable object's answers can depend on."""
    if not isinstance(holder, FunctionType):
        methods = inspect.getmembers(type(holder), inspect.isfunction)
        return {**dict(methods), **getattr(holder, "__dict__", {})}
    code, scope = holder.__code__, holder.__globals__
    cells = [cell.cell_contents for cell in holder.__closure__ or ()]
    return {
        "(code)": (code, holder.__defaults__, holder.__kwdefaults__),
        **{name: scope[name] for name in _names_in(code) if name in scope},
        **dict(zip(code.co_freevars, cells, strict=True)),
    }


class _Hasher(NumpyHasher):
    """Sets the caller's functions aside in ``found``; a pickle would hold only their names."""

    def __init__(self, found: list[Any]) -> None:
        super().__init__("sha256")
        self._found = found

    def save(self, value: Any) -> None:
        if _is_callers(value) or _is_callers(inspect.getattr_static(type(value), "__call__", None)):
            if not any(value is other for other in self._found):
                self._found.append(value)
            value = getattr(value, "__qualname__", type(value).__qualname__)
        elif isinstance(value, CodeType):
            value = value.co_code, value.co_consts, value.co_names
        elif isinstance(value, ModuleType):
            value = value.__name__
        elif isinstance(value, frozenset):
            value = set(value)  # which the hasher puts in order
        elif isinstance(value, BaseEstimator) and hasattr(value, "_identity"):
            value = value.get_params(), value._identity()
        super().save(value)


class Fingerprint(NamedTuple):
    parts: dict[str, str]  # a hash for the teacher, and for each variable of its functions
    records: set[str]  # those of them that might only keep a record
    opaque: list[str]  # those that could not be hashed

    @classmethod
    def of(cls, teacher: BaseEstimator) -> Self:
        fingerprint = cls({}, set(), [])
        found: list[Any] = []

        def add(name: str, value: object) -> None:
            try:
                fingerprint.parts[name] = _Hasher(found).hash(value)
            except Exception:  # a lock, a connection or the like
                fingerprint.parts[name] = type(value).__qualname__
                fingerprint.opaque.append(name.rpartition(":")[2])
            if isinstance(value, _RECORDS):
                fingerprint.records.add(name)

        add("the teacher", teacher)
        for number, holder in enumerate(found):  # which grows meanwhile
            for name, value in _variables(holder).items():
                add(f"{number}:{name}", value)
        return fingerprint

    def changed_records(self, later: Self) -> list[str]:
        return sorted(name for name in self.records if self.parts[name] != later.parts.get(name))

    def without(self, names: Collection[str]) -> str:
        kept = sorted(pair for pair in self.parts.items() if pair[0] not in names)
        return NumpyHasher("sha256").hash(kept)[:24]
