"""Finding the release that changed a result."""
