"""Reports. Sections turn a `Study` into blocks, and one renderer per format turns blocks into a file."""
