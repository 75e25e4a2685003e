"""Who may talk to the server, and what a browser may do with its pages."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from keywright.loopback import is_loopback
from keywright.web.downloads import printed_style_hash
from keywright.web.replies import Refusal

_POLICY = (
    "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    f"style-src 'self' '{printed_style_hash()}'; frame-src blob:; "  # a sheet is printed from a frame
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_PORT = re.compile(r":\d+$")


class Access:
    """Without a token, only this machine is served. With one, anyone gets the page, and calls need the token."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        await (refusal.response(scope["path"]) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Refusal | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return Refusal(403, "pages of other sites may not call this server; its Origin and Host must agree")
        if self._token is None:
            client, _ = scope.get("client") or ("", 0)
            if not (is_loopback(client) and is_loopback(_PORT.sub("", host).strip("[]"))):
                return Refusal(403, "without a token this server answers only its own machine, as localhost")
        elif "/api/" in scope["path"] or "/v1/" in scope["path"]:
            scheme, _, offered = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(offered.encode(), self._token.encode()):
                return Refusal(401, 'this server needs its token; send the header "Authorization: Bearer TOKEN"')
        return None
