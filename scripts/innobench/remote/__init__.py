"""A server on another host."""
