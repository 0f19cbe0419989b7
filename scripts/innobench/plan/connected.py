"""Contenders that already run: a first look at each server, and what a suite cannot ask of one."""

import re
from dataclasses import dataclass
from pathlib import Path

import pymysql
from pymysql.constants import CR

from innobench.load import sql
from innobench.load.datasets import guest
from innobench.load.sql import Connection, Endpoint
from innobench.model.contender import Connected, Contender
from innobench.model.engine import Engine, release_of
from innobench.model.families import family_in
from innobench.plan.client_file import read_login
from innobench.settings.options import POOL_SIZE
from innobench.suite.schema import Suite
from innobench.util.errors import HostError, InputError
from innobench.util.text import listing, printable
from innobench.util.units import exact_size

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


@dataclass(frozen=True)
class Found:
    """A server that answered. `login` holds the password, so only `engine` and `facts` go into results."""

    login: Endpoint
    engine: Engine
    facts: Connected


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
    secure = login.model_copy(update={"tls": login.tls.model_copy(update={"mode": "required"})})
    try:
        log_in(label, secure).close()
    except HostError as error:
        if sql.NO_TLS not in error.cause:
            raise
        return login.model_copy(update={"tls": None})
    return secure


def look_at(label: str, path: Path) -> Found:
    """It only reads."""
    login = _settle_tls(label, read_login(path))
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
    return Found(login, Engine(id=f"{family}-{release}", family=family, version=release, origin=ORIGIN), facts)


def _objections(suite: Suite, *, remote: bool, sharded: bool) -> list[str]:
    alone = all(spec.connect for spec in suite.contenders)
    copied = {path.resolve() for path in suite.files()}
    reasons = {
        "A dump could reach outside its database. Use a built-in dataset, or leave this contender out.": (
            suite.dataset.dump
        ),
        "A script's own prepare is never run there. Add prepare = false, or leave this contender out.": any(
            spec.prepare for spec in suite.workloads
        ),
        "A query log is never replayed there. Use another workload, or leave this contender out.": any(
            spec.queries for spec in suite.workloads
        ),
        "It cannot take turns, since innobench cannot stop it. Add --no-interleave.": suite.interleave is True,
        "It cannot be profiled. Leave out --profile.": suite.profile and alone,
        "It is reached from this host, not through SSH. Use a local suite, without --server.": remote or suite.network,
        "Shards would share the one server. Use `run`, without --shard.": sharded,
        "Its file is also an input that the results keep, password and all. Give `connect` a file of its own.": any(
            spec.connect.resolve() in copied for spec in suite.contenders if spec.connect
        ),
    }
    return [reason for reason, holds in reasons.items() if holds]


def find_servers(suite: Suite, *, remote: bool, sharded: bool) -> dict[str, Found]:
    """By label. A suite that asks too much of them is refused before any is contacted."""
    files = {spec.label or "": spec.connect for spec in suite.contenders if spec.connect}
    if files and (objections := _objections(suite, remote=remote, sharded=sharded)):
        raise InputError(f"this campaign cannot use a server that already runs ({listing(files)})", *objections)
    return {label: look_at(label, path) for label, path in files.items()}


def with_own_pools(suite: Suite, entered: list[Contender], remarks: list[str]) -> Suite:
    """Where no contender's pool can be set, the baseline's own is the one tier."""
    servers = {entry.label: entry.connected for entry in entered if entry.connected}
    remarks += [facts.sentence(label) for label, facts in servers.items()]
    if len(servers) == len(entered):
        tier = exact_size(servers[suite.baseline or ""].buffer_pool_bytes)
        remarks.append(f"The suite's tiers do not apply. The one tier is the pool of {suite.baseline}.")
        return suite.model_copy(update={"tiers": [tier]})
    if servers:
        remarks.append(f"A tier sets the pool of the pinned contenders only, and not that of {listing(servers)}.")
        remarks += ["Only the pinned contenders are profiled."] if suite.profile else []
    return suite
