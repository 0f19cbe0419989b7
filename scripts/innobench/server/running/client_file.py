"""The option file that `connect` names. No message quotes a line of it, since any line may hold the password."""

import re
from pathlib import Path

from innobench.load.sql import ClientTls, Endpoint, TlsMode
from innobench.settings.option_file import Line, lines_of
from innobench.settings.options import Option, normal_name
from innobench.suite.connect import beside
from innobench.suite.files import read_text
from innobench.util.errors import InputError
from innobench.util.paths import is_file

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MODES: dict[str, TlsMode | None] = {
    "disabled": None,
    "preferred": "preferred",
    "required": "required",
    "verify_ca": "verify_ca",
    "verify_identity": "verify_identity",
}
_TLS_FILES = ("ca", "cert", "key")
# To pass over one of these would be to check less than the file asks.
_UNSUPPORTED = ("ssl_capath", "ssl_crl", "ssl_crlpath", "ssl_fp", "ssl_fplist", "tls_fp", "tls_fplist")


def _is_option(line: Line) -> bool:
    """`-pSECRET` is for a command line."""
    return bool(line.option) and not line.written.startswith("-")


def client_options(text: str, problems: list[str]) -> dict[str, Option]:
    """The [client] group by variable. A later line wins."""
    lines = lines_of(text)
    problems += [
        f"Line {line.number} reads another file. Paste that file's [client] group in its place."
        for line in lines
        if line.is_directive
    ]
    problems += [
        f"Line {line.number} is not an option. Write it as name = value."
        for line in lines
        if line.group == "client" and not (line.opens_group or _is_option(line) or line.written[:1] in ";!")
    ]
    problems += [
        f"Line {line.number} is not UTF-8 text. Save the file as UTF-8."
        for line in lines
        if line.group == "client" and line.option and line.is_garbled
    ]
    return {line.option.variable: line.option for line in lines if line.option and line.group == "client"}


def _address(given: dict[str, str], folder: Path, problems: list[str]) -> dict[str, object]:
    host, port, socket = given.get("host", "").strip("[]"), given.get("port"), given.get("socket")
    protocol = given.get("protocol", "").lower()
    here = not host or host.lower() in (_LOOPBACK[:1] if port else _LOOPBACK)
    if socket and (protocol == "socket" or (here and protocol != "tcp")):
        return {"host": "localhost", "socket": str(beside(folder, socket))}
    if host.count(":") == 1 or not re.fullmatch(r"[\w.:%-]*", host):
        problems.append("host must be a name or an address alone. The port has a line of its own.")
    if protocol == "socket":
        problems.append("It has protocol = socket, and no socket. Add one: innobench never tries a default socket.")
    elif not port:
        lack = "has no port, and its socket is not for that host" if socket else "has neither port nor socket"
        problems.append(f"It {lack}. Add one, such as port = 3306: innobench never tries a default.")
    elif re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 2**16:
        return {"host": host or "127.0.0.1", "port": int(port)}
    else:
        problems.append("port must be a number from 1 to 65535.")
    return {}


def _tls(options: dict[str, Option], given: dict[str, str], folder: Path, problems: list[str]) -> ClientTls | None:
    on = {name: not option.is_off for name, option in options.items()}
    files = {name: beside(folder, given[f"ssl_{name}"]) for name in _TLS_FILES if f"ssl_{name}" in given}
    if "ssl_mode" in options:
        word = normal_name(given.get("ssl_mode", ""))
    elif on.get("ssl") is False:
        word = "disabled"
    else:
        word = "verify_ca" if "ca" in files else "required" if files or on.get("ssl") else ""
    if word != "disabled" and on.get("ssl_verify_server_cert"):
        word = "verify_identity"
    if "ssl_mode" in options and word not in _MODES:
        problems.append(f"ssl-mode must be one of {', '.join(_MODES).upper()}.")
    if not (mode := _MODES.get(word)):
        return None
    problems += [f"ssl-{name} names {path}, which is not a file." for name, path in files.items() if not is_file(path)]
    problems += [
        f"innobench cannot check {name.replace('_', '-')}. Remove it, and name a file of certificates with ssl-ca."
        for name in _UNSUPPORTED
        if name in given
    ]
    if "key" in files and "cert" not in files:
        problems.append("It has ssl-key without ssl-cert. Add that.")
    if not mode.startswith("verify"):
        files.pop("ca", None)
    return ClientTls(mode=mode, **files)


def read_login(path: Path) -> Endpoint:
    """Paths in the file are relative to it."""
    problems: list[str] = []
    options = client_options(read_text(path, "replace"), problems)
    if not options:
        raise InputError(
            f"{path} has no [client] group with options",
            *problems,
            "It needs the line [client], and then host, port or socket, user, password and database.",
        )
    given = {name: option.value for name, option in options.items() if option.value}
    address, tls = _address(given, path.parent, problems), _tls(options, given, path.parent, problems)
    if "user" not in given:
        problems.append("It has no user. Add one.")
    if "password" in options and options["password"].value is None:
        problems.append('innobench cannot ask for a password. Write it as password = "...".')
    if "database" not in given:
        problems.append("It has no database. Add an empty one that innobench may fill, such as database = innobench.")
    if any("\0" in value for value in given.values()):
        problems.append("It holds a zero byte. Save it as UTF-8 text.")
    if problems:
        raise InputError(f"the [client] group of {path} cannot be used", *problems)
    account = {"user": given["user"], "password": given.get("password", ""), "database": given["database"]}
    return Endpoint.model_validate({**address, **account, "tls": tls, "guest": True})
