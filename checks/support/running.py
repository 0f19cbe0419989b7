"""A server as someone else runs it: on loopback, with strict rules, and with accounts for one database each."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from innobench import catalogue
from innobench.load import sql
from innobench.server.storage import hand_over
from support.servers import server

SECRET = "s3cr3t"
PASSWORD = f"""{SECRET} #"', \\=;ü€{"x" * 150}"""
RULES = {"local_infile": "OFF", "sql_mode": "ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH"}


def certificate(folder, name, *options):
    """NAME.pem and NAME.key, signed by itself unless the options name an authority."""
    request = "req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    command = [catalogue.load().tool("openssl"), *request.split(), *files, *options]
    subprocess.run(command, cwd=folder, env={"OPENSSL_CONF": "/dev/null"}, capture_output=True, check=True)


def quoted(value):
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


@dataclass
class Theirs:
    """`folder` has the certificates: `ca` signed the server's, which is for localhost, and that of `client`."""

    running: object
    folder: Path

    def root(self, *statements):
        """The rows of the last one."""
        with self.running.admin.connect() as connection:
            sql.query(connection, "SET SESSION sql_mode = ''")
            return [sql.query(connection, statement) for statement in statements][-1]

    def account(self, name, rules="", *, grants="ALL", **options):
        """Make a database and an account of that name, and return its option file."""
        password = PASSWORD.replace("\\", "\\\\").replace("'", "''")
        self.root(
            f"CREATE DATABASE {name}",
            f"CREATE USER {name}@'127.0.0.1' IDENTIFIED BY '{password}' {rules}",
            f"GRANT {grants} ON {name}.* TO {name}@'127.0.0.1'",
        )
        return self.file(name, name, **options)

    def file(self, stem, account, **options):
        login = {"host": "127.0.0.1", "port": self.running.endpoint.port, "user": account, "password": PASSWORD}
        lines = (f"{key} = {quoted(value)}\n" for key, value in {**login, "database": account, **options}.items())
        (path := self.folder / f"{stem}.cnf").write_text("[client]\n" + "".join(lines), encoding="utf-8")
        return path

    def log(self, account):
        """The general log's commands and their text."""
        rows = self.root(f"SELECT command_type, argument FROM mysql.general_log WHERE user_host LIKE '%[{account}]%'")
        return [(command, text.decode() if isinstance(text, bytes) else text) for command, text in rows]


@contextmanager
def theirs(engine, folder):
    folder.mkdir(exist_ok=True)
    certificate(folder, "ca", "-addext", "basicConstraints=critical,CA:TRUE")
    signed = "-CA", "ca.pem", "-CAkey", "ca.key"
    certificate(folder, "localhost", *signed, "-addext", "subjectAltName=DNS:localhost")
    certificate(folder, "client", *signed)
    # Not the limits that innobench would give it.
    limits = {"max_connections": 120, "back_log": 70, "connect_timeout": 10, "table_open_cache": 900}
    with server(engine, settings={"tls": True, **limits}, my_cnf={"local_infile": "OFF"}) as running:
        own, found = running.server.process.launcher.folder, Theirs(running, folder)
        # Its cert.pem is also its authority.
        (own / "cert.pem").write_text((folder / "localhost.pem").read_text() + (folder / "ca.pem").read_text())
        (own / "key.pem").write_text((folder / "localhost.key").read_text())
        hand_over(own / "key.pem")
        is_mariadb = "MariaDB" in running.observation.variables["version"]
        found.root(
            *(["FLUSH SSL"] if is_mariadb else ["ALTER INSTANCE RELOAD TLS", "SET GLOBAL sql_require_primary_key = 1"]),
            *(f"SET GLOBAL {name} = '{value}'" for name, value in RULES.items()),
            "SET GLOBAL log_output = 'TABLE', general_log = 1",
        )
        yield found
