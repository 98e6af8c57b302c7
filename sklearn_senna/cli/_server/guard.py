"""What stands before every route: the token, the limit on size, and silence about texts."""

import hmac
import sys
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OPEN_PATHS = ("/", "/health", "/openapi.json")


@dataclass
class Guard:
    """Middleware that refuses a request before its body is read."""

    app: ASGIApp
    token: bytes  # empty if none is asked for
    max_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        try:
            self._check(scope["path"], Headers(scope=scope))
            await self.app(scope, self._limited(receive), send)
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await answer(scope, receive, send)
        except Exception as error:  # its message may quote a text, so only its kind is logged
            problem = f"the model failed with {type(error).__name__}."
            print(f"senna serve: error: {problem}", file=sys.stderr)
            await JSONResponse({"detail": problem}, 500)(scope, receive, send)

    def _check(self, path: str, headers: Headers) -> None:
        if self.token and path not in _OPEN_PATHS:
            scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(given, self.token):
                problem = "send the server's token in the header 'Authorization: Bearer TOKEN'."
                raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
        self._check_size(int(headers.get("content-length", 0)))

    def _check_size(self, n_bytes: int) -> None:
        if n_bytes > self.max_bytes:
            problem = f"the body has over {self.max_bytes:,} bytes, the limit. Send fewer texts."
            raise HTTPException(413, problem, {"Connection": "close"})

    def _limited(self, receive: Receive) -> Receive:
        """Count a body as it comes, since one that is sent in chunks states no size."""
        n_bytes = 0

        async def counted() -> Message:
            nonlocal n_bytes
            message = await receive()
            n_bytes += len(message.get("body", b""))
            self._check_size(n_bytes)
            return message

        return counted
