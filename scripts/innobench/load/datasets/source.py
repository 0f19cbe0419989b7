"""Reading one file of a dump, which may be compressed, and may lie in a tar file."""

import io
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from innobench import catalogue
from innobench.util.errors import InputError
from innobench.util.text import printable
from innobench.util.unpacking import UNREADABLE, content_of

# A campaign's copy of a file has its hash before its name.
FROZEN = "[0-9a-f]" * 16 + "-"

_ZSTD = b"\x28\xb5\x2f\xfd"
_BLOCK_BYTES = 2**19


def shown(path: Path) -> str:
    """Its name as the user knows it, without the hash that a campaign's copy has."""
    return printable(re.sub(f"^{FROZEN}", "", path.name))


@cache
def _zstd() -> str:
    return str(catalogue.load().tool("zstd"))


@contextmanager
def _through_zstd(packed: IO[bytes]) -> Iterator[io.BufferedReader]:
    def feed(pipe: IO[bytes]) -> None:
        with suppress(BrokenPipeError), pipe:
            shutil.copyfileobj(packed, pipe)

    command = [_zstd(), "--decompress", "--stdout"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as zstd,
        ThreadPoolExecutor(1) as pool,
    ):
        fed = pool.submit(feed, cast(IO[bytes], zstd.stdin))
        with cast(io.BufferedReader, zstd.stdout) as output:
            yield output
            is_read = not output.read(1)
        fed.result()
    if is_read and zstd.returncode:
        raise EOFError("zstd finds it damaged or cut short")


class Source(NamedTuple):
    """The file at `path`, or a `member` of the tar file there."""

    path: Path
    member: tarfile.TarInfo | None = None

    @property
    def name(self) -> str:
        return printable(Path(self.member.name).name) if self.member else shown(self.path)

    @contextmanager
    def opened(self, *, text: bool = True) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                if self.member:
                    archive = stack.enter_context(tarfile.open(self.path, "r:"))
                    raw = cast(io.BufferedReader, archive.extractfile(self.member))
                else:
                    raw = stack.enter_context(self.path.open("rb"))
                if raw.peek().startswith(_ZSTD):
                    raw = stack.enter_context(_through_zstd(raw))
                yield content_of(raw, text=text)
        except (*UNREADABLE, tarfile.TarError) as error:
            advice = "Check that the dump is whole, or make it again."
            if isinstance(error, FileNotFoundError):
                advice = "Paths in a suite are relative to the suite file."
            place = f"{self.name} in {self.path}" if self.member else self.path
            raise InputError(f"cannot read {place}: {getattr(error, 'strerror', None) or error}", advice) from None

    def blocks(self) -> Iterator[bytes]:
        with self.opened(text=False) as file:
            yield from iter(partial(file.read, _BLOCK_BYTES), b"")
