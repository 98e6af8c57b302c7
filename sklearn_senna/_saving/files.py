"""Model files that hold no pickle, through skops."""

import importlib
import inspect
import io
import json
import os
import sys
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn.base import BaseEstimator

from .._utils.text_files import check_expansion, replace_file
from .._utils.types import FilePath, Json
from ..exceptions import Argument, InputError, PickleFileError, UntrustedTypesError
from .notes import NOTES_FILE, SCHEMA_FILE, written_notes

# Plain values that parameters may be, which skops does not trust by itself.
_HARMLESS = {"builtins.frozenset", "builtins.range", "numpy.dtype", "pathlib.Path"}
# A path's class names the system and the release of Python that saved it.
_PATH_CLASSES = {
    f"{module}.{name}"
    for module in ("pathlib", "pathlib._local")
    for name in ("PosixPath", "WindowsPath")
}
_ARRAY_ADAPTERS = {f"sklearn.externals.array_api_compat.{n}" for n in ("torch", "dask", "cupy")}
_NO_LIBRARY_CODE = {"externals", "tests", "conftest", "_testing", "__main__"}
# What joblib's files start with: a pickle, or zlib, gzip, bz2, xz or lzma around one.
_PICKLE_STARTS = (b"\x80", b"\x78", b"\x1f\x8b", b"BZ", b"\xfd7z", b"\x5d\x00")

# A type or a function, or its full name.
Trusted = str | Callable[..., object]


def _import_skops() -> ModuleType:
    """Import skops, with three of scikit-learn's modules hidden for that moment.

    It imports all of scikit-learn, whose array adapters load PyTorch and Dask where those are
    installed. That would nearly double the time from start-up to the first answer.
    """
    hidden = set() if "skops.io" in sys.modules else _ARRAY_ADAPTERS - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    with suppress(ImportError):  # if one is needed after all, it is imported again with them
        try:
            importlib.import_module("skops.io")
        finally:
            for name in hidden:
                sys.modules.pop(name, None)
    return importlib.import_module("skops.io")


def _resolved(name: str) -> Any:
    """Give what a full name stands for, or None."""
    module, _, attribute = name.rpartition(".")
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError):
        return None


def _is_trusted(name: str) -> bool:
    """Trust what this package and scikit-learn define as a class, or offer as a score."""
    parts = name.split(".")
    if parts[0] not in ("sklearn", "sklearn_senna") or _NO_LIBRARY_CODE.intersection(parts):
        return name in _HARMLESS
    found = _resolved(name)
    # A module's imports are its attributes too, so the name must be where the thing is defined.
    if getattr(found, "__module__", None) != name.rpartition(".")[0]:
        return False
    is_offered = parts[0] == "sklearn" or found is _resolved(f"sklearn_senna.{parts[-1]}")
    return parts[1] in ("metrics", "feature_selection") or (is_offered and inspect.isclass(found))


def _with_changed_keys(estimator: BaseEstimator, again: BaseEstimator) -> list[str]:
    """Name the parameters that skops spoils in silence: it reads the key False back as True."""
    if not hasattr(estimator, "get_params"):
        return []
    before, after = estimator.get_params(), again.get_params()
    dicts = (name for name, value in before.items() if isinstance(value, dict))
    return [name for name in dicts if before[name].keys() != after[name].keys()]


def _with_local_paths(data: bytes) -> bytes:
    """Make a file's paths plain ``Path`` objects, which every system can open.

    A path that this does not recognise stays as it is, and is then refused as not trusted.
    """

    def localised(node: dict[str, Any]) -> dict[str, Any]:
        if f"{node.get('__module__')}.{node.get('__class__')}" in _PATH_CLASSES:
            return node | {"__module__": "pathlib", "__class__": "Path"}
        return node

    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(buffer, "w") as copy:
        for name in archive.namelist():
            content = archive.read(name)
            if name == SCHEMA_FILE:
                content = json.dumps(json.loads(content, object_hook=localised)).encode()
            copy.writestr(name, content)
    return buffer.getvalue()


def save(estimator: BaseEstimator, path: FilePath, metadata: Json | None = None) -> None:
    """Write an estimator, or a pipeline or search of them, to one file that holds no pickle.

    It is read back once, so that what could not be loaded is refused now. The file is replaced in
    one step: after a kill or a full disk, an earlier one is still whole.

    Parameters
    ----------
    estimator : estimator or WordVectors
        Fitted or not. A function of your own in it must be importable by its name.
    path : str or path-like
        The file.
    metadata : dict, optional
        Notes of your own that JSON can hold, such as a test score, for :func:`describe`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_senna import Tokenizer
    >>> folder = tempfile.TemporaryDirectory()
    >>> save(Tokenizer(lowercase=True), pathlib.Path(folder.name, "model.skops"))
    >>> load(pathlib.Path(folder.name, "model.skops"))
    Tokenizer(lowercase=True)
    >>> folder.cleanup()
    """
    if isinstance(estimator, str | os.PathLike):
        raise ValueError("save takes the estimator first and then the path.")
    replace_file(path, to_bytes(estimator, metadata), may_compress=False)


def to_bytes(estimator: BaseEstimator, metadata: Json | None = None) -> bytes:
    """Give the contents of a model file."""
    skops = _import_skops()
    notes = written_notes(metadata)
    mend = "Define it with def or class at the top level of a module."
    try:
        data = skops.dumps(estimator, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        names = skops.get_untrusted_types(data=data)
        if not (lost := [name for name in names if _resolved(name) is None]):
            again = skops.loads(data, trusted=names)
    except Exception as error:  # whatever a user's own object raises
        advice = "Replace it by plain data or an importable function, or use joblib."
        if hasattr(estimator, "best_estimator_"):
            advice += " Of a search, save best_estimator_."
        problem = f"{type(estimator).__name__} holds something that a file with no pickle cannot"
        raise InputError(f"{problem} ({error!r}).", advice) from error
    if lost:
        raise ValueError(f"{lost[0]} could not be found again on loading, as no lambda can. {mend}")
    if changed := _with_changed_keys(estimator, again):
        raise ValueError(
            f"the keys of {changed[0]} would not survive loading. Write True and False as 1 and 0."
        )
    with zipfile.ZipFile(buffer := io.BytesIO(data), "a") as archive:
        archive.writestr(NOTES_FILE, notes)
    return buffer.getvalue()


def load(path: FilePath, trusted: Trusted | Iterable[Trusted] = ()) -> Any:
    """Read what :func:`save` wrote. Only trusted types are made, and no pickle is opened.

    Parameters
    ----------
    path : str or path-like
        The file.
    trusted : iterable of str, type or function, default=()
        What to trust beside plain data and the types of this package and of scikit-learn, such as
        your own feature function.

    Returns
    -------
    estimator

    Examples
    --------
    >>> tagger = load("ner.skops", trusted=["features.word_length"])  # doctest: +SKIP
    """
    return from_bytes(Path(path).read_bytes(), os.fspath(path), trusted)


def from_bytes(data: bytes, where: str, trusted: Trusted | Iterable[Trusted] = ()) -> Any:
    """Read the contents of a model file, which messages call ``where``."""
    skops = _import_skops()
    if data.startswith(_PICKLE_STARTS):
        raise PickleFileError(
            f"{where} is a pickle or a joblib file, which can run code.",
            "If you trust it, open it with joblib.load and write it again with save.",
        )
    given = [trusted] if isinstance(trusted, str) or callable(trusted) else trusted
    allowed = {t if isinstance(t, str) else f"{t.__module__}.{t.__name__}" for t in given}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_expansion(where, len(data), sum(part.file_size for part in archive.infolist()))
            if archive.testzip():
                raise zipfile.BadZipFile("a checksum fails")
        names = skops.get_untrusted_types(data=data)
        if _PATH_CLASSES.intersection(names):
            data = _with_local_paths(data)
            names = skops.get_untrusted_types(data=data)
    except Exception as error:  # skops promises no particular kind
        raise ValueError(
            f"{where} is cut short, damaged or no model file ({error!r}). Check the name, or copy "
            "it again."
        ) from error
    if strangers := [name for name in names if name not in allowed and not _is_trusted(name)]:
        problem = f"{where} holds types that are not trusted: {strangers}."
        if any(name.startswith("sklearn_senna.") and _resolved(name) is None for name in strangers):
            raise InputError(problem, "It may be from a newer release: upgrade sklearn_senna.")
        raise UntrustedTypesError(
            problem, "If you trust them, pass ", Argument("trusted", strangers), "."
        )
    try:
        return skops.loads(data, trusted=names)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error
    except (ImportError, AttributeError, LookupError, TypeError) as error:
        raise ValueError(
            f"{where} cannot be loaded here ({error!r}). Install or import what it was saved with."
        ) from error
