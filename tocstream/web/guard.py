"""Who may talk to the server: this machine or a holder of the token, and never another site."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

SESSION_SECONDS = 30 * 86400
PUBLIC_PATHS = {"/", "/healthz", "/api/session"}
PUBLIC_PREFIX = "/static/"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Without a token, only loopback names are answered, which defeats DNS rebinding."""

    def __init__(self, token: str | None) -> None:
        self._token = token
        # Browsers share cookies between ports, so ours is not the token and has a name of its own.
        self._cookie_name = f"tocstream-{self._derive('name')[:4]}"
        self._cookie = self._derive("session")

    def install(self, app: web.Application) -> None:
        app.middlewares.append(self._check)
        app.on_response_prepare.append(_add_headers)
        app.router.add_post("/api/session", self._sign_in)

    @web.middleware
    async def _check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._token and not is_loopback(_split(f"//{request.host}")[1]):
            raise web.HTTPForbidden(text="without a token, this server answers only to localhost")
        if _is_from_another_site(request):
            raise web.HTTPForbidden(text="requests from other sites are refused")
        if request.path not in PUBLIC_PATHS and not request.path.startswith(PUBLIC_PREFIX):
            self._demand_token(request)
        return await handler(request)

    async def _sign_in(self, request: web.Request) -> web.Response:
        """Trade the token for a cookie, since images and event streams cannot send a header."""
        self._demand_token(request)
        response = web.Response(status=204)
        response.set_cookie(
            self._cookie_name,
            self._cookie,
            max_age=SESSION_SECONDS,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("Origin", "").startswith("https:") or None,
        )
        return response

    def _demand_token(self, request: web.Request) -> None:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if self._token and not (
            (scheme.lower() == "bearer" and _equal(bearer, self._token))
            or _equal(request.cookies.get(self._cookie_name, ""), self._cookie)
        ):
            headers = {"WWW-Authenticate": "Bearer"}
            raise web.HTTPUnauthorized(text="the token is missing or wrong", headers=headers)

    def _derive(self, purpose: str) -> str:
        return hmac.new((self._token or "").encode(), purpose.encode(), "sha256").hexdigest()


def _is_from_another_site(request: web.Request) -> bool:
    """Browsers say where a request comes from. Programs send neither header, and are let in."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is not None:
        is_link_to_us = request.method == "GET" and request.path == "/"
        return site not in ("same-origin", "none") and not is_link_to_us
    return origin is not None and _split(origin)[0] != request.host.lower()


def _split(url: str) -> tuple[str, str]:
    """The host with its port, and without. Both are empty if the address is malformed."""
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return "", ""
    return parts.netloc, parts.hostname or ""


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")
