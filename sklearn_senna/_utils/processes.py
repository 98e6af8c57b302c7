"""Forks and signals."""

import inspect
import os
import signal
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType


class _Gate:
    """Makes a fork wait until no thread is scoring.

    A child has only the thread that forked. A lock that another held, be it ours, Numba's or the
    BLAS library's, would stay locked for ever. Each thread has a lock of its own here, so that
    they do not wait for each other.
    """

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self._own = threading.local()
        self._locks: weakref.WeakSet[threading.RLock] = weakref.WeakSet()
        self._entrance = threading.Lock()
        self._held: list[threading.RLock] = []

    def __call__(self) -> AbstractContextManager[bool]:
        if self._held:  # a fork is waiting, and a busy thread would never let it in
            time.sleep(0.001)
        try:
            return self._own.lock
        except AttributeError:
            self._own.lock = threading.RLock()
            with self._entrance:
                self._locks.add(self._own.lock)
            return self._own.lock

    def close(self) -> None:
        self._entrance.acquire()
        for lock in list(self._locks):
            self._held.append(lock)
            lock.acquire()

    def open(self) -> None:
        while self._held:
            self._held.pop().release()
        self._entrance.release()


no_fork = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_fork.close, after_in_parent=no_fork.open, after_in_child=no_fork.renew
    )


class _Terminated(BaseException):
    pass


@contextmanager
def cleaning_up_if_killed() -> Iterator[None]:
    """Let ``finally`` clauses run before SIGTERM ends the process, unless the caller handles it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return

    def unwind(number: int, frame: FrameType | None) -> None:
        raise _Terminated

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        raise SystemExit(128 + signal.SIGTERM) from None  # a container's first process ignores it
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def is_one_of_many_fits() -> bool:
    """Tell whether a search, a cross-validation or an ensemble made this call.

    They all loop through joblib, and would take an interrupted fit for a finished one.
    """
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(("joblib.", "sklearn.model_selection")):
            return True
        frame = frame.f_back
    return False
