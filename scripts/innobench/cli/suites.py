"""`innobench suites`."""

from innobench import catalogue
from innobench.suite import files


def suites() -> None:
    """List the shipped suites. Each is also the flake app bench-NAME."""
    if not (shipped := files.shipped()):
        catalogue.load()  # says why there are none
    width = max(map(len, shipped), default=0)
    for name, path in shipped.items():
        print(f"{name:<{width}}  {files.read(path).get('description', '')}")
