"""The HTTP under the portal's client."""

import ipaddress
import json
import re
import secrets
import time
import urllib.request
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from typing import Any, Final
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit

from truthmark._errors import Error

_TIMEOUT_SECONDS: Final = 120
# Before each further try of a request that is safe to repeat. Together they outlast a restart.
_PAUSES: Final = (0.5, 2, 5, 15, 30)


class _Outage(Error):
    pass


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token would go along, to wherever that leads."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Line:
    def __init__(self, url: str, token: str, allow_http: bool) -> None:
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise Error(f"This is no address of a portal ({error}).") from error
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Error("A portal's address starts with https:// or http://.")
        if not re.fullmatch(r"[!-~]*", token := token.strip()):
            raise Error("This is no token. Copy it from the portal's Settings page.")
        local = parts.hostname == "localhost"
        with suppress(ValueError):
            local = ipaddress.ip_address(parts.hostname).is_loopback
        if token and parts.scheme == "http" and not (local or allow_http):
            raise Error("Over http:// others can read the token. Use https://, or pass allow_http=True.")
        self._url, self._token = url.rstrip("/"), token
        self._opener = urllib.request.build_opener(
            _NoRedirects, urllib.request.ProxyHandler({} if local else None)
        )

    def open(
        self,
        method: str,
        route: Sequence[object],
        query: Mapping[str, str | None] | None = None,
        body: bytes | None = None,
        kind: str = "application/octet-stream",
    ) -> HTTPResponse:
        path = "/".join(quote(str(part), safe="") for part in route)
        asked = urlencode({name: value for name, value in (query or {}).items() if value})
        headers = {"Content-Type": kind} | ({"Authorization": f"Bearer {self._token}"} if self._token else {})
        request = urllib.request.Request(f"{self._url}/api/v1/{path}?{asked}", body, headers, method=method)
        try:
            response: HTTPResponse = self._opener.open(request, timeout=_TIMEOUT_SECONDS)
        except HTTPError as error:
            message = f"{self._url} answered {error.code} {error.reason}. Is this the portal's address?"
            with error, suppress(ValueError, LookupError, TypeError, OSError):
                message = str(json.loads(error.read())["error"])
            raise (_Outage if error.code in (502, 503, 504) else Error)(message) from None
        except (OSError, HTTPException, ValueError) as error:
            raise _Outage(f"{self._url} cannot be reached ({getattr(error, 'reason', error)}).") from error
        return response

    def json(
        self,
        method: str,
        route: Sequence[object],
        query: Mapping[str, str | None] | None = None,
        *,
        body: bytes | None = None,
        form: Mapping[str, str] | None = None,
        file: tuple[str, bytes] | None = None,
        again: bool = False,
    ) -> Any:
        """None for an empty answer. With `again`, an outage is waited out."""
        kind, body = _multipart(form, file) if form else ("application/octet-stream", body)
        for pause in _PAUSES if again else ():
            with suppress(_Outage):
                return self._read(self.open(method, route, query, body, kind))
            time.sleep(pause)
        return self._read(self.open(method, route, query, body, kind))

    def _read(self, response: HTTPResponse) -> Any:
        try:
            with response:
                return None if response.status == 204 else json.loads(response.read())
        except (OSError, HTTPException) as error:
            raise _Outage(f"The connection to {self._url} broke off ({error}).") from error
        except ValueError as error:
            raise Error(f"{self._url} is no Truthmark portal: it did not answer in JSON.") from error


def _multipart(form: Mapping[str, str], file: tuple[str, bytes] | None) -> tuple[str, bytes]:
    boundary = secrets.token_hex(16)
    parts = [(f'name="{name}"', value.encode(errors="replace")) for name, value in form.items()]
    if file:
        name = re.sub(r"[^A-Za-z0-9._-]", "_", file[0])
        parts.append((f'name="results"; filename="{name}"', file[1]))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + data + b"\r\n"
        for head, data in parts
    )
    return f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode()
