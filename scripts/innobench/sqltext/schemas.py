"""The databases that a server has of its own."""

SYSTEM_SCHEMAS = ("mysql", "sys", "information_schema", "performance_schema", "ndbinfo")


def is_system(database: str) -> bool:
    return database.lower() in SYSTEM_SCHEMAS
