"""A server on another host, driven over SSH through the same `Node` as a local one."""
