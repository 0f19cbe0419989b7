"""Makes `python -m innobench` the same as `innobench`."""

from innobench.cli import main

main()
