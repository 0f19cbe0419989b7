"""Where turns give the ratios of runs alone. docs/interleaving.md has the measurements behind this rule."""


def suit_pool(pool_bytes: int, data_bytes: int) -> bool:
    return pool_bytes >= data_bytes
