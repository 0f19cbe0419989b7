"""The engines and tools that Nix provides. docs/nix.md describes the file that it hands over."""

from innobench.catalogue.catalogue import Catalogue, load
from innobench.catalogue.nix import Nix
from innobench.catalogue.pins import Pin, Unavailable

__all__ = ["Catalogue", "Nix", "Pin", "Unavailable", "load"]
