"""One hue per family, from Okabe and Ito's colour-blind-safe set, and none of them red."""

import colorsys

HUES = {"mariadb": "#009e73", "mysql": "#0072b2", "percona": "#e69f00"}
MARKERS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "star", "pentagon")
DASHES = ("solid", "dash", "dot", "dashdot")
_LIGHTNESS_SPREAD = 0.11


def shade(family: str, place: int, members: int) -> str:
    """The family's hue, from light for its first member to dark for its last."""
    if members == 1:
        return HUES[family]
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(HUES[family][1:])))
    lightness += _LIGHTNESS_SPREAD * (1 - 2 * place / (members - 1))
    return "#" + bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, lightness, saturation * 0.85)).hex()
