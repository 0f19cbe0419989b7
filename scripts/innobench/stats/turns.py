"""Where turns give the ratios of runs alone. docs/interleaving.md has the measurements behind this rule."""

# Half of the data, less what rounding a pool takes off.
_SMALLEST_POOL = 0.45


def suit_pool(pool_bytes: int, data_bytes: int) -> bool:
    return pool_bytes >= _SMALLEST_POOL * data_bytes
