"""Connection files: where a workspace is, and who opens it. They hold no secret."""

import hashlib
import json
import re
import unicodedata
from itertools import count
from pathlib import Path
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files.safely import write_whole
from annotators.core.report import Report
from review.home import home
from storage import addresses

SUFFIX: Final = ".truthmark-connection"
_KEY: Final = "truthmark-connection"
_VERSION: Final = 1
_MOST_BYTES: Final = 1_000_000
# Other options are secrets, or name files and services on one person's computer.
_SHARED_OPTIONS: Final = frozenset(
    (
        *("host", "hostaddr", "port", "dbname", "connect_timeout", "tcp_user_timeout"),
        *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
        *("sslmode", "sslsni", "sslnegotiation", "ssl_min_protocol_version", "channel_binding"),
        *("gssencmode", "require_auth", "target_session_attrs"),
    )
)
_AUTHORITY: Final = "sslrootcert"
_CERTIFICATE: Final = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_HOST: Final = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?")
_DEVICES: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class Connection(NamedTuple):
    location: str
    member: str


class Site(NamedTuple):
    """What the files of all members share."""

    location: str
    certificate: str = ""


def site_of(location: str, host: str, report: Report) -> Site:
    """`host`, with or without a port, is the server as members reach it, if not as the admin does."""
    if not addresses.is_server(location):
        if host:
            raise InputError("An SQLite workspace is a file, and has no host.")
        return Site(str(Path(location).resolve()))
    options = addresses.options_of(addresses.split(location).location)
    shared = {name: value for name, value in options.items() if name in _SHARED_OPTIONS}
    authority, certificate = options.get(_AUTHORITY, ""), ""
    if authority == "system":
        shared[_AUTHORITY] = authority
    elif authority:
        # Only the certificates, because such a file sometimes holds a key too.
        certificate = "\n".join(_CERTIFICATE.findall(Path(authority).read_text("latin-1")))
    if left_out := sorted(options.keys() - shared.keys() - {_AUTHORITY, "user"}):
        report.warn("", f"These options of your address are not passed on: {', '.join(left_out)}.")
    if host:
        if not _HOST.fullmatch(host):
            raise InputError(
                f"“{host}” is no host. Give a name such as db.example.org, or db.example.org:5433."
            )
        replaced = ("host", "hostaddr", *(("port",) if re.search(r":\d+$", host) else ()))
        shared = {name: value for name, value in shared.items() if name not in replaced}
        location = addresses.with_host(location, host)
    elif re.fullmatch(r"localhost|127\..*|\[::1\]|/.*|", shared.get("host") or addresses.host_of(location)):
        report.warn(
            "", "The address names this computer, so the files work only here. Give the server's host."
        )
    return Site(addresses.with_options(location, shared), certificate)


def write(site: Site, member: str, folder: Path) -> Path:
    """Never replaces another file. One that says the same already is kept."""
    on_server = addresses.is_server(site.location)
    content = {
        _KEY: _VERSION,
        "workspace": addresses.with_login(site.location, member) if on_server else site.location,
        "member": member,
        **({"certificate": site.certificate} if site.certificate else {}),
    }
    data = (json.dumps(content, ensure_ascii=False, indent=2) + "\n").encode()
    folder.mkdir(parents=True, exist_ok=True)
    stem = _stem(member)
    names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    paths = (folder / f"{name}{SUFFIX}" for name in names)
    path = next(one for one in paths if not one.exists() or (one.is_file() and one.read_bytes() == data))
    if not path.exists():
        write_whole(path, data)
    return path


def _stem(member: str) -> str:
    """A file's name is limited in bytes, and Windows keeps some names for itself."""
    stem = (
        re.sub(r'[<>:"/\\|?*]', "-", member).encode()[:120].decode(errors="ignore").strip(". -") or "member"
    )
    return f"_{stem}" if _DEVICES.fullmatch(stem) else stem


def is_connection_file(location: str | Path) -> bool:
    """By its name or, since mail programs rename attachments, by its first words."""
    if "://" in str(location):
        return False
    if str(location).lower().endswith(SUFFIX):
        return True
    try:
        if not Path(location).is_file():
            return False
        with Path(location).open("rb") as file:
            start = file.read(200).replace(b"\0", b"")
    except (OSError, ValueError):
        return False
    return re.match(rb'\W*"' + _KEY.encode() + rb'"\s*:', start) is not None


def resolved(location: str) -> Connection:
    """Any other location stands for itself, and names no member."""
    return read(Path(location)) if is_connection_file(location) else Connection(location, "")


def read(path: Path) -> Connection:
    from annotators.core.files.decoding import decode_text

    where, again = str(path), "Ask an admin for a new one."
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"This connection file cannot be read ({error.strerror}).", where) from error
    if len(data) > _MOST_BYTES:
        raise InputError("A connection file can have up to 1 MB.", where)
    try:
        content = json.loads(decode_text(data, where, Report()))
    except (ValueError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"This connection file is damaged. {again}", where + line) from error
    if not isinstance(content, dict) or type(content.get(_KEY)) is not int:
        raise InputError(f"This is no connection file. {again}", where)
    if content[_KEY] > _VERSION:
        raise InputError("A newer Truthmark wrote this connection file. Update the program.", where)
    location, member = (_text(content, key, where) for key in ("workspace", "member"))
    member = unicodedata.normalize("NFC", member)
    if not addresses.is_server(location):
        if "://" in location:
            raise InputError(f"The workspace is neither a file nor a postgresql:// address. {again}", where)
        return Connection(str(path.parent / location), member)
    if addresses.split(location).secrets:
        raise InputError("A connection file must hold no password. Take it out, and change it.", where)
    options = addresses.options_of(location)
    for name, value in options.items():
        if name not in _SHARED_OPTIONS and (name, value) != (_AUTHORITY, "system"):
            raise InputError(f"A connection file cannot set the option “{name[:40]}”. {again}", where)
    if "certificate" in content:
        options[_AUTHORITY] = str(_kept(str(content["certificate"]), where))
    return Connection(addresses.with_options(addresses.with_login(location, member), options), member)


def _text(content: dict[str, object], key: str, where: str) -> str:
    value = content.get(key)
    if not isinstance(value, str) or not value.strip() or re.search("[\0-\x1f\ud800-\udfff]", value):
        raise InputError(f"This connection file names no {key}. Ask an admin for a new one.", where)
    return value.strip()


def _kept(text: str, where: str) -> Path:
    """libpq takes an authority only from a file."""
    data = "".join(f"{block}\n" for block in _CERTIFICATE.findall(text)).encode()
    if not data:
        raise InputError("This connection file's certificate is damaged. Ask an admin for a new one.", where)
    path = home() / "certificates" / f"{hashlib.sha256(data).hexdigest()[:16]}.crt"
    if not path.is_file() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return path
