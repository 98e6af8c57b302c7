"""senna serve: answer requests over HTTP."""

import json
import os
import signal
import socket
from argparse import Namespace
from typing import Any

from .._utils.extras import import_extra

# A worker process starts afresh, and finds the command's options in this variable.
_OPTIONS_VARIABLE = "_SENNA_SERVE_OPTIONS"


def worker_app() -> Any:
    from ._server.app import create_app

    return create_app(Namespace(**json.loads(os.environ[_OPTIONS_VARIABLE])))


def run(arguments: Namespace) -> None:
    import_extra("fastapi", "serve")
    uvicorn = import_extra("uvicorn", "serve")
    host, port = arguments.host, arguments.port
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except (OSError, OverflowError) as error:
        problem = f"cannot listen on {host}, port {port} ({error})."
        raise OSError(f"{problem} Choose another --host or --port.") from None
    os.environ[_OPTIONS_VARIABLE] = json.dumps(vars(arguments))
    app = worker_app()  # also where there are workers, so that a bad model is reported once
    # uvicorn finishes its requests and then raises the signal again, which is no failure.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    has_workers = arguments.workers > 1
    uvicorn.run(
        f"{__name__}:worker_app" if has_workers else app,
        factory=has_workers,
        workers=arguments.workers,
        host=host,
        port=port,
        access_log=False,  # a careless client may put its text in the address
        timeout_worker_healthcheck=60,  # a worker that is loading its model answers late
    )
