"""The families of servers. To add one, add its record here and its file to engines/families/."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Bootstrap:
    """How an empty data directory is made, from the release `since` on.

    `sql` is what the option reads: statements, and patterns of files in the server's share folder. It stands for
    mysql_install_db, without the shell and the host's files that that needs.
    """

    since: tuple[int, ...]
    option: str
    sql: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """How a line of servers is set up. The settings hold what changed from one of its releases to the next.

    programs    the my.cnf groups that it reads with or without its series, as in [mysqld-8.4]
    groups      the other groups that it reads
    bootstraps  the newest first
    json_since  the first release that keeps JSON as text under a check, if any does
    """

    programs: tuple[str, ...]
    groups: tuple[str, ...]
    bootstraps: tuple[Bootstrap, ...]
    json_since: tuple[int, ...] | None = None


_BEGIN = "CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket = NULL;\n"
_MYSQL_TABLES = (_BEGIN, "m*_system_tables.sql", "m*_system_tables_data.sql")
_MARIADB_TABLES = (_BEGIN, "m*_system_tables.sql", "m*_performance_tables.sql", "m*_system_tables_data.sql")
# Those files also let root in over TCP, and anyone without a name.
_ONLY_ROOT = "DELETE FROM {} WHERE Host != 'localhost' OR User = '';\nDELETE FROM db;\nDELETE FROM proxies_priv;\n"

MYSQL = Dialect(
    programs=("mysqld",),
    groups=("server",),
    bootstraps=(
        Bootstrap((5, 7, 6), "--initialize-insecure"),
        Bootstrap((), "--bootstrap", (*_MYSQL_TABLES, _ONLY_ROOT.format("user"))),
    ),
)
MARIADB = Dialect(
    programs=("mysqld", "mariadb", "mariadbd"),
    groups=("server", "client-server", "galera"),
    bootstraps=(
        Bootstrap((10, 4), "--bootstrap", (*_MARIADB_TABLES, _ONLY_ROOT.format("global_priv"))),
        Bootstrap((), "--bootstrap", (*_MARIADB_TABLES, _ONLY_ROOT.format("user"))),
    ),
    json_since=(10, 4, 3),
)


@dataclass(frozen=True, kw_only=True)
class Family:
    """The defaults are MySQL's. The times are fitted on a two-core machine with an SSD; see docs/overhead.md.

    banner          a pattern in the server's `version` or `version_comment`
    source_mark     a pattern in the VERSION file of its source
    colour          one of Okabe and Ito's colour-blind-safe set, and not red
    series          those that were released, and those that the vendor's numbering leaves room for
    release_number  whether its versions end in a number of its own, as 8.0.45-36 does
    own_doublewrite pages in a batch of its own doublewrite buffer, which it had from 5.7 until 8.0.20
    tls_since       the first release whose TLS today's clients accept
    source_since    the first series that today's compiler and CMake can build
    """

    name: str
    banner: str
    source_mark: str
    colour: str
    dialect: Dialect = MYSQL
    series: str = r"5(\.[01567])?|8(\.[0-4])?|9(\.[0-7])?|(2[6-9]|3\d)(\.([1-9]|1[0-2]))?"
    release_number: bool = False
    thread_pool: bool = False
    own_doublewrite: int | None = None
    tls_since: tuple[int, ...] = ()
    source_since: tuple[int, int] = (8, 0)
    start_seconds: float = 2.0
    initialise_seconds: float = 8.0


# A server or a source tree belongs to the first that matches. MySQL is last, since the others also bear its marks.
FAMILIES = {
    "mariadb": Family(
        name="MariaDB",
        banner="mariadb",
        source_mark=r"SERVER_MATURITY|MAJOR=10\b",
        colour="#009e73",
        dialect=MARIADB,
        series=r"5(\.[1235])?|10(\.(\d|1[01]))?|11(\.[0-8])?|1[2-9](\.\d)?",
        thread_pool=True,
        tls_since=(10, 4, 6),
        source_since=(10, 5),
        start_seconds=0.8,
        initialise_seconds=3.0,
    ),
    "percona": Family(
        name="Percona Server",
        banner="percona",
        source_mark=r'MYSQL_VERSION_EXTRA="?-\d+(?!\w)',
        colour="#e69f00",
        release_number=True,
        own_doublewrite=120,
        thread_pool=True,
    ),
    "mysql": Family(name="MySQL", banner="mysql", source_mark="", colour="#0072b2", tls_since=(5, 7, 28)),
}
ANY_FAMILY = "|".join(FAMILIES)


def family_in(banner: str) -> str | None:
    return next((name for name, family in FAMILIES.items() if re.search(family.banner, banner, re.IGNORECASE)), None)


def dialect_of(version: str) -> Dialect:
    """From a server's `version`, in which only MariaDB and its forks name themselves."""
    return MARIADB if "mariadb" in version.lower() else MYSQL
