"""Running a plan: servers, datasets, load and telemetry, into a result directory."""
