"""Query logs: their statements, and the classes that these fall into."""
