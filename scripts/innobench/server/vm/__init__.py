"""Servers in a virtual machine, which is one more host with an agent. docs/vm.md describes it."""
