"""senna serve under load: 16 clients, each request one sentence, on Linux."""

import json
import re
import selectors
import socket
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from sklearn_senna import extract, load_pretrained

from .measure import print_row
from .throughput.work import lines

ROWS = ("extract",)
_N_CLIENTS, _N_REQUESTS, _N_PARTS = 16, 100_000, 5
_HEAD = b"POST /extract HTTP/1.1\r\nHost: senna\r\nContent-Type: application/json\r\n"


def _ask_all(port: int, texts: list[str]) -> list[bytes]:
    """Give the body of each text's answer. A client asks again as soon as it is answered."""
    waiting, answers = iter(enumerate(texts)), [b""] * len(texts)
    selector = selectors.DefaultSelector()

    def ask(client: socket.socket) -> None:
        number, text = next(waiting, (None, None))
        if text is None:
            client.close()
            return
        body = json.dumps({"texts": [text]}).encode()
        client.sendall(_HEAD + b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        selector.register(client, selectors.EVENT_READ, number)

    for _ in range(_N_CLIENTS):
        ask(socket.create_connection(("127.0.0.1", port)))
    while selector.get_map():
        for (client, _, _, number), _ in selector.select():
            answers[number] += client.recv(2**16)
            head, _, body = answers[number].partition(b"\r\n\r\n")
            if body and len(body) == int(re.search(rb"content-length: (\d+)", head)[1]):
                answers[number] = body
                selector.unregister(client)
                ask(client)
    return answers


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    texts, tagger = list(islice(cycle(lines()), _N_REQUESTS)), load_pretrained("en_entities")
    command = [sys.executable, "-m", "sklearn_senna", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        port = next(int(m[1]) for line in server.stderr if (m := re.search(r"\.1:(\d+)", line)))
        print_row("requests", "a second", "server's MB", "unlike extract")
        for first in range(0, _N_REQUESTS, size := _N_REQUESTS // _N_PARTS):
            part, start = texts[first : first + size], time.perf_counter()
            answers = _ask_all(port, part)
            rate = size / (time.perf_counter() - start)
            status = Path(f"/proc/{server.pid}/status").read_text()
            megabytes = int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6
            expected = ([entity._asdict() for entity in found] for found in extract(tagger, part))
            pairs = zip(answers, expected, strict=True)
            n_unlike = sum(json.loads(body) != {"entities": [found]} for body, found in pairs)
            print_row(f"to {first + size:,}", f"{rate:,.0f}", f"{megabytes:.0f}", n_unlike)
        server.terminate()
