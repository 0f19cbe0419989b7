"""Hosts that start servers, and the servers: isolation, snapshots and verification."""
