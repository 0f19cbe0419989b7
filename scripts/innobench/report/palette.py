"""The colours, markers and dashes that tell contenders apart."""

import colorsys

from innobench.model.families import FAMILIES

MARKERS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "star", "pentagon")
DASHES = ("solid", "dash", "dot", "dashdot")
_LIGHTNESS_SPREAD = 0.11


def shade(family: str, place: int, members: int) -> str:
    """The family's hue, from light for its first member to dark for its last."""
    colour = FAMILIES[family].colour
    if members == 1:
        return colour
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    lightness += _LIGHTNESS_SPREAD * (1 - 2 * place / (members - 1))
    return "#" + bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, lightness, saturation * 0.85)).hex()
