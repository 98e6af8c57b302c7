"""Enough of a shell for the examples, with ``senna`` in this process, where it starts at once."""

import glob
import io
import re
import shlex
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from sklearn_senna.cli import main

ROOT = Path(__file__).parents[2]
PROGRAMS = {"cat", "cp", "cut", "echo", "grep", "head", "ls", "mkdir", "printf", "tail", "wc"}
LOCAL_URL = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):\d+(/.*)?")
SERVER_PATIENCE = 300  # seconds, in which it may compile every kernel


class Result(NamedTuple):
    status: int = 0
    out: bytes = b""
    err: bytes = b""


def _split(words, separator):
    parts = [[]]
    for word in words:
        if word == separator:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _pop_option(words, option):
    """Remove an option or a redirection, and give its value."""
    if option not in words:
        return None
    index = words.index(option)
    _, value = words[index : index + 2]
    del words[index : index + 2]
    return value


def _check_install(words):
    """tox does the installs, so here it is enough that what they name exists."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    for names in re.findall(r"\[(.*?)\]", " ".join(words)):
        assert set(names.split(",")) <= extras.keys()
    if requirements := _pop_option(words, "-r"):
        assert (ROOT / requirements).exists()


def _senna(arguments, stdin):
    streams = [io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin, b"", b"")]
    with mock.patch("sys.stdin", streams[0]), redirect_stdout(streams[1]):  # noqa: SIM117
        with redirect_stderr(streams[2]):
            try:
                status = main(arguments)
            except SystemExit as stop:
                status = stop.code
    return Result(status, *(stream.detach().getvalue() for stream in streams[1:]))


class Shell(ExitStack):
    """Leaving it stops the servers that it started."""

    def __init__(self, inputs, monkeypatch):
        super().__init__()
        self._inputs, self._monkeypatch = inputs, monkeypatch
        self._port = None

    def run(self, line):
        lexer = shlex.shlex(line, posix=True, punctuation_chars="|&<>")
        lexer.whitespace_split = True
        out = err = b""
        for pipeline in _split([word for word in lexer if word != "&"], "&&"):
            piped = b""
            for words in _split(pipeline, "|"):
                result = self._redirected(words, piped)
                piped, err = result.out, err + result.err
                if result.status:
                    return Result(result.status, out + piped, err)
            out += piped
        return Result(0, out, err)

    def _redirected(self, words, stdin):
        target = _pop_option(words, ">")
        self._inputs.provide(words if words[0] in ("senna", "cat", "head") else [])
        if source := _pop_option(words, "<"):
            stdin = Path(source).read_bytes()
        result = self._command(words, stdin)
        if target is None:
            return result
        Path(target).write_bytes(result.out)
        return result._replace(out=b"")

    def _command(self, words, stdin):
        while words and re.fullmatch(r"export|[A-Z_]+=.*", words[0]):
            name, equals, value = words.pop(0).partition("=")
            if equals:
                self._monkeypatch.setenv(name, value)
        words = [name for word in words for name in sorted(glob.glob(word)) or [word]]
        match words:
            case []:
                return Result()
            case ["pip", "install", *_]:
                _check_install(words)
                return Result()
            case ["senna", "serve", *arguments]:
                return self._serve(arguments)
            case ["senna", *arguments]:
                return _senna(arguments, stdin)
            case ["curl", *arguments]:
                words = self._curl(arguments)
            case [program, *_]:
                assert program in PROGRAMS, f"mark the block with {program} as not run"
        finished = subprocess.run(words, input=stdin, capture_output=True, check=False)
        return Result(finished.returncode, finished.stdout, finished.stderr)

    def _serve(self, arguments):
        for option in "--host", "--port":
            _pop_option(arguments, option)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        address = "--host", "127.0.0.1", "--port", str(self._port)
        command = [sys.executable, "-m", "sklearn_senna", "serve", *arguments, *address]
        server = self.enter_context(subprocess.Popen(command))
        self.callback(server.terminate)
        deadline = time.monotonic() + SERVER_PATIENCE
        while server.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return Result()
            time.sleep(0.1)
        return Result(1, err=b"the server did not start")

    def _curl(self, arguments):
        """Give the command, with its request sent to the server that this shell started."""
        (url,) = (word for word in arguments if LOCAL_URL.fullmatch(word) or "://" in word[:9])
        local = LOCAL_URL.fullmatch(url)
        assert local, "curl may only call localhost"
        assert self._port, "curl needs an earlier senna serve"
        target = f"http://127.0.0.1:{self._port}{local[1] or ''}"
        options = [word for word in arguments if word != url]
        return ["curl", "--silent", "--fail-with-body", "--noproxy", "*", *options, target]
