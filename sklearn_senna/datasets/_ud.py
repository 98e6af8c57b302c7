"""Download treebanks of Universal Dependencies."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from sklearn.datasets import get_data_home

from .._utils.parameters import Rule, check_argument, one_of
from .._utils.progress import progress_bar
from .._utils.text_files import check_expansion
from .._utils.types import FilePath
from ..io import read_conllu
from ..io._reading import joined

if TYPE_CHECKING:
    from rich.progress import Progress

_SUBSETS = ("train", "dev", "test")
_KEPT = re.compile(r"\w+-ud-(train|dev|test)[\w-]*\.conllu|LICENSE\.txt|README\.(md|txt)", re.ASCII)
_TREEBANK = Rule(
    lambda name: isinstance(name, str) and bool(re.fullmatch(r"[A-Z]\w*-\w+", name, re.ASCII)),
    "a language and a treebank as universaldependencies.org spells them, such as 'English-EWT'",
)
_RELEASE = Rule(
    lambda name: isinstance(name, str) and bool(re.fullmatch(r"\d+\.\d+", name)),
    "a str such as '2.16'",
)
_TIMEOUT_SECONDS = 60
_MOST_BYTES = 2**32


class _Meter:
    """A progress bar for pooch's downloader, which also stops a download that grows too large."""

    def __init__(self, bar: "Progress") -> None:
        self.total = 0  # set by pooch
        self._n_bytes = 0
        self._bar = bar
        self._task = bar.add_task("downloading", total=None)

    def update(self, n_bytes: int) -> None:
        self._n_bytes += n_bytes
        if self._n_bytes > _MOST_BYTES:
            raise OSError(f"it has over {_MOST_BYTES:,} bytes, which is the limit")
        self._bar.update(self._task, total=self.total or None, completed=self._n_bytes)

    def reset(self) -> None:
        self._n_bytes = 0

    def close(self) -> None:
        """The bar is closed by its owner."""


def _download(url: str, path: Path) -> None:
    import pooch

    with progress_bar() as bar:
        download = pooch.HTTPDownloader(_Meter(bar), chunk_size=2**16, timeout=_TIMEOUT_SECONDS)
        download(url, path, None)


def _unpack(path: Path, folder: Path) -> None:
    """Copy the CoNLL-U files, the licence and the README from a treebank's zip into ``folder``."""
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(member.filename): member for member in archive.infolist()}
        kept = {
            p.name: m for p, m in members.items() if len(p.parts) == 2 and _KEPT.fullmatch(p.name)
        }
        if not any(name.endswith(".conllu") for name in kept):
            raise OSError("it holds no CoNLL-U file")
        check_expansion(path.name, path.stat().st_size, sum(m.file_size for m in kept.values()))
        folder.mkdir()
        for name, member in kept.items():
            with archive.open(member) as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)


def _fetch(url: str, folder: Path) -> None:
    """Download and unpack a treebank. ``folder`` appears in one step, so it is never half full."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            _download(url, archive := Path(scratch, "treebank.zip"))
            _unpack(archive, unpacked := Path(scratch, "unpacked"))
            unpacked.rename(folder)
        except (OSError, zipfile.BadZipFile, zlib.error) as error:
            if folder.exists():  # another process was quicker
                return
            is_absent = getattr(getattr(error, "response", None), "status_code", None) == 404
            mend = (
                "the treebank's name, and that the release has it"
                if is_absent
                else "the network and the disk"
            )
            raise OSError(f"{url} could not be fetched ({error}). Check {mend}.") from error


def fetch_ud(
    treebank: str,
    *,
    subset: str = "train",
    tag: str | int | None = "upos",
    columns: dict[str, str | int] | None = None,
    release: str = "2.16",
    data_home: FilePath | None = None,
    download_if_missing: bool = True,
    base_url: str = "https://github.com/UniversalDependencies",
    return_groups: bool = False,
) -> tuple[Any, ...]:
    """Load a treebank of Universal Dependencies, downloading it the first time.

    Each treebank has its own authors and licence, and some forbid commercial use. Its
    ``README`` and ``LICENSE.txt`` are kept beside its data.

    Parameters
    ----------
    treebank : str
        Such as ``"English-EWT"`` or ``"UD_Hungarian-Szeged"``.
    subset : {"train", "dev", "test"}, default="train"
        Which split. Small treebanks have only ``"test"``.
    tag, columns
        As for :func:`~sklearn_senna.io.read_conllu`.
    release : str, default="2.16"
        The release of Universal Dependencies.
    data_home : str or path-like, optional
        The cache, in which files go under ``universal_dependencies``. By default scikit-learn's:
        ``$SCIKIT_LEARN_DATA``, or else ``~/scikit_learn_data``.
    download_if_missing : bool, default=True
        If False, a treebank that is not in the cache raises ``OSError``.
    base_url : str, default="https://github.com/UniversalDependencies"
        Where ``UD_<treebank>/archive/refs/tags/r<release>.zip`` is found, for a mirror.
    return_groups : bool, default=False
        Whether to return each sentence's document too.

    Returns
    -------
    X, y, groups
        As :func:`~sklearn_senna.io.read_conllu` gives them.

    Examples
    --------
    >>> X, y = fetch_ud("Hungarian-Szeged")  # doctest: +SKIP
    >>> X_test, y_test = fetch_ud("Hungarian-Szeged", subset="test")  # doctest: +SKIP
    """
    check_argument("treebank", treebank, _TREEBANK)
    check_argument("subset", subset, one_of(*_SUBSETS))
    check_argument("release", release, _RELEASE)
    name = "UD_" + treebank.removeprefix("UD_")
    folder = Path(get_data_home(data_home and os.fspath(data_home)), "universal_dependencies")
    if not (folder := folder / release / name).exists():
        if not download_if_missing:
            raise OSError(f"{folder} is not there, and download_if_missing is False.")
        _fetch(f"{base_url.rstrip('/')}/{name}/archive/refs/tags/r{release}.zip", folder)
    # A large training split comes in several files.
    if not (paths := sorted(folder.glob(f"*-ud-{subset}*.conllu"))):
        present = [other for other in _SUBSETS if any(folder.glob(f"*-ud-{other}*.conllu"))]
        raise ValueError(f"{name} has no {subset!r} split; choose a subset from {present}.")
    X, y, groups = joined(
        read_conllu(p, tag=tag, columns=columns, return_groups=True) for p in paths
    )
    return (X, y, groups) if return_groups else (X, y)
