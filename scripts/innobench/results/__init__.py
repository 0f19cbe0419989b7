"""The result directory: its format, and how it is written and read. Reading one runs nothing."""
