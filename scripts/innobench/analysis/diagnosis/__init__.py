"""A cell set against its telemetry."""
