"""A production my.cnf, rewritten for each engine."""
