"""docs/settings.md, made from the settings themselves. `python -m innobench.settings.reference` prints it."""

from collections.abc import Iterator

from innobench.settings.intent import keywords
from innobench.settings.known import TOPICS
from innobench.settings.model import BEST, COMMON
from innobench.settings.options import MAX_FILE_BYTES, MAX_OPTIONS, MAX_VALUE_LENGTH, OWNED, OWNED_PREFIXES
from innobench.settings.unit import Setting

_OPENING = """\
<!-- Generated: python -m innobench.settings.reference > docs/settings.md -->
# Settings

A suite states settings by intent, under `[settings]`, on a contender, or with `--set NAME=VALUE`. innobench writes each
one in the engine's own options and reads it back at every server start. [Fairness](fairness.md) explains the checks.

```toml
[settings]
redo_capacity = "4G"
async_io = "common"

[[contenders]]
engine = "mariadb-10.11"
settings = { thread_pool = true }
my_cnf = { thread_pool_size = 8 }
```

Names take either letter case, and dashes or underscores. Sizes take `2G`, `2GB` or `2 GiB`. Switches take `on`, `off`,
`true`, `false`, `yes`, `no`, `1` or `0`. A value that an engine cannot honour is an error. These words stand in for a
value:

| Word | Meaning | Taken by |
|---|---|---|
| `default` | Leave it to each engine. The audit counts a difference as asked for. | every setting |
| `common` | The best value that all contenders have, or `best` if they share none. | those marked † |
| `best` | Each engine's own best. If the host refuses it, the server's fall-back is recorded. | those marked † |
| `auto` | Derived from the tier, the matrix or another setting. | those that say so |
| `probe` | Derived from the IOPS measured in the data directory. | those that say so |

For a setting marked †, the first value listed is the best. The limits are `auto` unless a suite says otherwise. Any
other setting that a suite omits is left to the engine, and the audit counts a difference in it as unintended.

The buffer pool's size is the tier. It is moved to the nearest size that every contender reaches exactly: at least 8M,
in steps of 1M below 1G, of 128M below 8G, and of 1G above that when MySQL takes part. innobench sets the chunk size to
fit. MySQL 8.4 and later derive their default number of pool instances from the host's CPUs, so where a suite leaves
that number unset, they get 8 from 1G on.
"""

_CLOSING = """\
## Raw options

`my_cnf` (or `--my-cnf NAME=VALUE`) passes a server's own options through, and they are verified like the rest. A raw
option overrides a setting that writes the same option. `true` on a `skip_` option or on `log_bin` gives the bare flag,
and `"default"` removes an option that the contender would inherit.

`my_cnf_file` gives a contender a whole `my.cnf`, as a vendor would publish it, in place of the suite's settings and
options. Only the groups that the engine reads are used, such as `[mysqld]`, `[server]` and `[mariadb-11.8]`. The
contender's own `my_cnf` overrides the file, and its own settings apply where the file has none of their options.
Each tier's pool size replaces the file's, and the limits are added where the file has none.

A file may have {kilobytes}K and {options} options. A value is one line of up to {length} ASCII characters,
with no quotes or backslashes inside it. `!include` and paths outside the data directory are refused.
So are these options, with any prefix or abbreviation, since they belong to innobench or would run code:

{owned}.

## Adding a setting

Add one entry to a `SETTINGS` list in `scripts/innobench/settings/known/`. A setting that is one server variable takes
a `Variable`; any other subclasses `Setting` with a `write` and a `read` method. State it in
`suites/include/equal-settings.toml` and `suites/as-deployed.toml`, and generate this page again.
"""


def _row(setting: Setting) -> str:
    words = keywords(setting)
    values = ", ".join([setting.kind.description, *(word for word in words if word not in (COMMON, BEST))])
    marks = " †" if COMMON in words else ""
    loaded = " Fixed when the data is loaded." if setting.load_time else ""
    options = ", ".join(f"`{name}`" for name in setting.options)
    return f"| `{setting.name}`{marks} | {values} | {setting.summary}{loaded} | {options} |"


def _sections() -> Iterator[str]:
    for topic in TOPICS:
        rows = "\n".join(map(_row, topic.SETTINGS))
        yield f"## {topic.__doc__}\n\n| Setting | Values | Meaning | Server options |\n|---|---|---|---|\n{rows}\n"


def reference() -> str:
    owned = ", ".join(f"`{name}`" for name in sorted([*OWNED, *(f"{prefix}*" for prefix in OWNED_PREFIXES)]))
    limits = {"kilobytes": MAX_FILE_BYTES // 1024, "options": MAX_OPTIONS, "length": MAX_VALUE_LENGTH}
    return "\n".join([_OPENING, *_sections(), _CLOSING.format(owned=owned, **limits)])


if __name__ == "__main__":
    print(reference(), end="")
