"""Reading SQL: its tokens, its statements, what each one does, and the tables that it names.

A statement as it was sent is `bytes`, since it may hold binary values. Its fingerprint is `str`.
"""
