"""Statistics on plain numbers. Those that a running campaign uses need no numpy."""
