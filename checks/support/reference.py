"""The generated parts of the manual. Run this file to write them again."""

import inspect
from pathlib import Path

from pydantic_core import PydanticUndefined

from innobench.cli.app import COMMANDS, load_command
from innobench.settings import options
from innobench.settings.intent import keywords
from innobench.settings.known import TOPICS
from innobench.settings.model import BEST, COMMON
from innobench.suite import files, schema

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- Generated from here on: python checks/support/reference.py -->\n"
ELSEWHERE = "`[dataset]`, and workloads given as tables, are described under [Workloads](workloads.md)."


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def default_of(field):
    if field.default is PydanticUndefined:
        return "required"
    if field.default in (None, "", [], {}):
        return ""
    return f"`{str(field.default).lower()}`"


def keys_of(model):
    fields = model.model_fields.items()
    rows = [[f"`{name}`", default_of(field), field.description] for name, field in fields if field.description]
    return table(["Key", "Default", "Meaning"], rows)


def suites():
    shipped = [[f"`{name}`", files.read(path)["description"]] for name, path in files.shipped().items()]
    return [
        *("## Keys", keys_of(schema.Suite), ELSEWHERE),
        *("### `[[contenders]]`", keys_of(schema.ContenderSpec)),
        *("### `[warmup]`", "Times are in seconds unless they have a unit.", keys_of(schema.Warmup)),
        *("### `[caps]`", keys_of(schema.Caps)),
        *("## Shipped suites", table(["Suite", "Description"], shipped)),
    ]


def option_row(option):
    value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
    if choices := getattr(option.type, "choices", None):
        value = " " + "|".join(choices)
    names = [max(option.opts, key=len) + value, *option.secondary_opts]
    return ", ".join(f"`{name}`" for name in names), option.help or ""


def options_of(command):
    return [option_row(each) for each in command.params if each.param_type_name == "option" and not each.hidden]


def command_section(name, command, shared):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    usage = " ".join([name, *(each.metavar or each.name.upper() for each in arguments)])
    yield f"## `{usage}`"
    yield inspect.cleandoc(command.help)
    rows = options_of(command)
    if name != "run" and set(shared) <= set(rows):
        yield "It takes the options of `run` from `--size` to `--client-cpus`, and:"
        rows = [row for row in rows if row not in shared]
    if rows:
        yield table(["Option", "Meaning"], rows)
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from command_section(f"{name} {word}", subcommand, shared)


def commands():
    run = options_of(load_command("run"))
    shared = run[: next(place for place, (flag, _) in enumerate(run) if flag.startswith("`--out"))]
    return [part for name in COMMANDS for part in command_section(name, load_command(name), shared)]


def setting_row(setting):
    words = keywords(setting)
    values = ", ".join([setting.kind.description, *(word for word in words if word not in (COMMON, BEST))])
    name = f"`{setting.name}`{' †' if COMMON in words else ''}"
    meaning = setting.summary + (" Fixed when the data is loaded." if setting.load_time else "")
    return name, values, meaning, ", ".join(f"`{option}`" for option in setting.options)


def settings():
    for topic in TOPICS:
        yield f"## {topic.__doc__}"
        yield table(["Setting", "Values", "Meaning", "Server options"], map(setting_row, topic.SETTINGS))
    yield "## Limits of raw options"
    yield (
        f"A file may have {options.MAX_FILE_BYTES // 1024}K and {options.MAX_OPTIONS} options. "
        f"A value is one line of up to {options.MAX_VALUE_LENGTH} ASCII characters,\n"
        "with no quotes or backslashes inside it. Paths outside the data directory are refused, "
        "or in a file [set aside](my-cnf.md).\n"
        "So are these options, with any prefix or abbreviation, since they belong to innobench or would run code:"
    )
    owned = sorted([*options.OWNED, *(f"{prefix}*" for prefix in options.OWNED_PREFIXES)])
    yield ", ".join(f"`{name}`" for name in owned) + "."


PAGES = {"settings.md": settings, "suites.md": suites, "commands.md": commands}


def current(page):
    written = (DOCS / page).read_text(encoding="utf-8").partition(MARK)[0]
    return written + MARK + "\n" + "\n\n".join(PAGES[page]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(current(page), encoding="utf-8")
