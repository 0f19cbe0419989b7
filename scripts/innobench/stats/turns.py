"""Where turns give the ratios of runs alone. docs/interleaving.md has the measurements behind this rule."""

from innobench.util.units import MIB

# Half and a quarter of the data, less what rounding a pool takes off.
_HALF, _QUARTER = 0.45, 0.22
# In a smaller pool, a server that reads much waits for its page cleaner, whose timer goes on in the turns of others.
_STARVED = 40 * MIB


def suit_pool(pool_bytes: int, data_bytes: int) -> bool:
    return pool_bytes >= min(_HALF * data_bytes, max(_QUARTER * data_bytes, _STARVED))
