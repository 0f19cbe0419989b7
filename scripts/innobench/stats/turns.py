"""Where turns give the ratios of runs alone. docs/interleaving.md has the measurements behind this rule."""

from innobench.util.units import MIB

# Half and a sixth of the data, less what rounding a pool takes off.
_HALF, _SIXTH = 0.45, 0.15
# In a smaller pool, a server that reads much waits for its page cleaner, whose timer goes on in the turns of others.
_STARVED = 40 * MIB


def suit_pool(pool_bytes: int, data_bytes: int) -> bool:
    return pool_bytes >= min(_HALF * data_bytes, max(_SIXTH * data_bytes, _STARVED))
