"""The allocator of builds that bring their own. checks/real loads the pinned ones."""

import pytest

from innobench import settings
from innobench.settings import ALLOCATOR, Demand, Observation
from innobench.util.errors import InputError
from innobench.util.units import GIB
from support.synthetic import contender


def build(allocator, libraries="libc.so.6"):
    return contender("mysql-8.4.2", libraries, settings={"allocator": allocator}, build={"libraries": libraries})


def test_common_is_the_one_that_a_build_is_linked_with():
    agreed, _ = settings.agree([build("common"), build("common", "libc.so.6 libjemalloc.so.2")])
    assert [one.settings["allocator"] for one in agreed] == ["jemalloc"] * 2
    assert list(map(ALLOCATOR.to_preload, agreed)) == ["jemalloc", None]
    with pytest.raises(InputError, match="cannot honour allocator = system"):
        settings.agree([build("system", "libtcmalloc.so.4")])


@pytest.mark.parametrize(
    ("mapped", "effective"),
    [([], "system"), (["/lib/libjemalloc.so.2", "/lib/libtcmalloc.so.4"], "jemalloc and tcmalloc")],
)
def test_other_mappings_than_were_asked_for_are_a_mismatch(mapped, effective):
    found = settings.verify(build("jemalloc"), GIB, Demand(), Observation(allocators=mapped))
    assert [one.effective for one in found if one.name == "allocator"] == [effective]
