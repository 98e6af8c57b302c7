"""Run a function in forked processes. Threads would wait for each other in Python's ``re``."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

_function: Callable[..., Any]  # in a worker, which has inherited it with its model


def can_fork() -> bool:
    """Tell whether a fork is safe: on Linux, and with no other thread that could hold a lock."""
    is_alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and is_alone


def _end_with_parent() -> None:
    """Leave no worker behind a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _adopt(function: Callable[..., Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _call(*arguments: Any) -> Any:
    return _function(*arguments)


@contextmanager
def forked(function: Callable[..., Any], n_processes: int) -> Iterator[Callable[..., Any]]:
    """Give a proxy that runs the function in a worker. ``n_processes`` calls can run at once."""
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(n_processes, context, _adopt, (function,)) as pool:
        pool.submit(int).result()  # which forks them all now, before any thread starts
        yield lambda *arguments: pool.submit(_call, *arguments).result()
