"""Reading SQL: its tokens, its statements, and what each one does."""
