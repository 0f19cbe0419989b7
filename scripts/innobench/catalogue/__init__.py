"""The engines and tools that Nix provides. docs/nix.md describes the file that it hands over."""

from innobench.catalogue.catalogue import Catalogue, is_installed, load, require_linux
from innobench.catalogue.nix import Nix
from innobench.catalogue.pins import Pin, Unavailable

__all__ = ["Catalogue", "Nix", "Pin", "Unavailable", "is_installed", "load", "require_linux"]
