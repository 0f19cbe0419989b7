"""Logging in to a server that already runs, and a first look at it."""

import re
from dataclasses import replace

import pymysql
from pymysql.constants import CR

from innobench.load import sql
from innobench.load.datasets import guest
from innobench.load.sql import Connection, Endpoint
from innobench.model.contender import Connected, RunningServer
from innobench.model.engine import Engine, release_of
from innobench.model.families import family_in
from innobench.plan import running
from innobench.server.running.client_file import read_login
from innobench.settings.options import POOL_SIZE
from innobench.suite.loader import Chosen
from innobench.suite.schema import Suite
from innobench.util.errors import HostError, InputError
from innobench.util.text import printable

ORIGIN = "not pinned"

_ADVICE = {
    1044: "Create that database, and grant the account all privileges on it.",
    1045: "Check that the account exists, and its password. Put a password with # in quotes. "
    "An account that requires TLS needs ssl-mode.",
    1049: "Create that database: innobench makes none.",
    1184: "The server's init_connect may fail for this account. Its error log says why.",
    1226: "Have that limit of the account raised. A benchmark sends many thousands of statements.",
    **dict.fromkeys((1820, 1862), "Set a new password for the account, and write it into the `connect` file."),
    **dict.fromkeys((3118, 4151), "Have the account unlocked."),
    3159: "Add ssl-mode = REQUIRED, or VERIFY_IDENTITY with ssl-ca.",
}


def _advice(error: pymysql.MySQLError) -> str:
    if error.args[0] in _ADVICE:
        return _ADVICE[error.args[0]]
    if re.search("SSL|TLS", str(error)):
        return "Check that it offers TLS, and that its certificate fits ssl-ca and host in its `connect` file."
    if error.args[0] == CR.CR_CONN_HOST_ERROR:
        return "Check that it runs, and the address in its `connect` file."
    return "Try the same login with the mysql client. The server's error log may say more."


def log_in(label: str, login: Endpoint) -> Connection:
    try:
        return login.connect()
    except pymysql.MySQLError as error:
        raise HostError(
            f"cannot log in to {label} at {login.place}: {printable(sql.describe(error))}", _advice(error)
        ) from None
    except OSError as error:
        raise InputError(
            f"the TLS files for {label} cannot be used: {error}",
            "ssl-ca, ssl-cert and ssl-key must be readable PEM files, and the key must have no passphrase.",
        ) from None
    except (ValueError, RuntimeError) as error:  # PyMySQL's, from a password that RSA or a plugin cannot take
        raise InputError(
            f"cannot send the password to {label}: {error}",
            "A very long password needs TLS (ssl-mode = REQUIRED). The account must use one of the usual plugins.",
        ) from None


def _settle_tls(label: str, login: Endpoint) -> Endpoint:
    """PREFERRED is decided once, so that every connection of the campaign is made in the same way."""
    if not login.tls or login.tls.mode != "preferred":
        return login
    secure = login.changed(tls=login.tls.changed(mode="required"))
    try:
        log_in(label, secure).close()
    except HostError as error:
        if sql.NO_TLS not in error.cause:
            raise
        return login.changed(tls=None)
    return secure


def logins(suite: Suite) -> dict[str, Endpoint]:
    """By label. Each has been tried."""
    files = {spec.label or "": spec.connect for spec in suite.contenders if spec.connect}
    return {label: _settle_tls(label, read_login(path)) for label, path in files.items()}


def with_running_servers(chosen: Chosen, *, remote: bool, sharded: bool) -> Chosen:
    """What a plan must know of them. A suite that asks too much of them is refused before any is contacted."""
    if not any(spec.connect for spec in chosen.suite.contenders):
        return chosen
    running.check(chosen.suite.with_sources(), remote=remote, sharded=sharded)
    return replace(chosen, running={label: _look_at(label, login) for label, login in logins(chosen.suite).items()})


def _look_at(label: str, login: Endpoint) -> RunningServer:
    """It only reads."""
    try:
        with log_in(label, login) as connection:
            variables = sql.show(connection, "VARIABLES")
            guest.own_tables(connection, label)
    except pymysql.MySQLError as error:
        raise HostError(f"{label} at {login.place} failed a request: {sql.describe(error)}", _advice(error)) from None
    version, pool = variables.get("version", ""), variables.get(POOL_SIZE, "")
    if not (version and pool.isdecimal() and int(pool)):
        raise InputError(f"{label} shows no version or no {POOL_SIZE}", "innobench measures servers that have InnoDB.")
    family = family_in(f"{version} {variables.get('version_comment', '')}") or "mysql"
    release = ".".join(map(str, release_of(version)))
    facts = Connected(
        address=login.place,
        database=login.database or "",
        version=version,
        buffer_pool_bytes=int(pool),
        tls=login.tls.mode if login.tls else "",
    )
    engine = Engine(id=f"{family}-{release}", family=family, version=release, origin=ORIGIN)
    details = [login.place, f"database {facts.database}", f"TLS {facts.tls.upper()}" if facts.tls else "no TLS"]
    return RunningServer(engine=engine, facts=facts, details=details)
