"""Takes passwords out of a server's URL. It loads no driver, so any part of the program may use it."""

import re
from typing import Final, NamedTuple
from urllib.parse import quote, unquote

_SECRET_OPTIONS: Final = ("password", "sslpassword")


class Address(NamedTuple):
    # Safe to show and to store.
    location: str
    secrets: dict[str, str]


class _Parts(NamedTuple):
    scheme: str
    login: str
    password: str
    place: str
    options: list[str]

    def joined(self) -> str:
        query = f"?{'&'.join(self.options)}" if self.options else ""
        return f"{self.scheme}://{self.login}{'@' if self.login else ''}{self.place}{query}"


def is_server(location: object) -> bool:
    return str(location).lower().startswith(("postgresql://", "postgres://"))


def split(url: str) -> Address:
    parts = _parts(url)
    secrets = {"password": unquote(parts.password)} if parts.password else {}
    kept = []
    for option in parts.options:
        name, _, value = map(unquote, option.partition("="))
        if name.lower() in _SECRET_OPTIONS:
            secrets[name.lower()] = value
        else:
            kept.append(option)
    return Address(parts._replace(options=kept).joined(), secrets)


def with_login(url: str, login: str) -> str:
    """The same server, database and options, for another login and without a password."""
    parts = _parts(url)
    kept = [option for option in parts.options if option.partition("=")[0] not in ("user", "password")]
    return parts._replace(login=quote(login, safe=""), options=kept).joined()


def options_of(url: str) -> dict[str, str]:
    pairs = (option.partition("=") for option in _parts(url).options)
    return {unquote(name): unquote(value) for name, _, value in pairs}


def with_options(url: str, options: dict[str, str]) -> str:
    """In place of those that it had, and without a password."""
    written = [f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in options.items()]
    return _parts(url)._replace(options=written).joined()


def host_of(url: str) -> str:
    return unquote(re.sub(r":\d*$", "", _parts(url).place.partition("/")[0]))


def with_host(url: str, host: str) -> str:
    """The port stays, unless `host` has one."""
    parts = _parts(url)
    before, slash, database = parts.place.partition("/")
    port = None if re.search(r":\d+$", host) else re.search(r":\d+$", before)
    return parts._replace(place=f"{host}{port[0] if port else ''}{slash}{database}").joined()


def _parts(url: str) -> _Parts:
    scheme, _, rest = url.partition("://")
    # People paste passwords unescaped, so all up to the last "@" before the options counts as one.
    first_option = re.search(r"\?[\w%]+=", rest)
    end = first_option.start() if first_option else len(rest)
    if "@" in rest[end:] and re.fullmatch(r"[^:@/\[]*:(?![\d,]*$)[^@/]*", rest[:end]):
        end = rest.rindex("@") + 1
    who, at, _ = rest[:end].rpartition("@")
    login, _, password = who.partition(":")
    place, _, query = rest[len(who + at) :].partition("?")
    options = list(filter(None, query.split("&")))
    return _Parts(scheme.lower(), login.replace("@", "%40"), password, place, options)
