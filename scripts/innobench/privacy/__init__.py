"""What of a user's dump, query log and my.cnf may be shown or stored.

The names of databases, tables, columns, routines and files may. Values, accounts, hosts and comments may not. Each
rule here lists what is let through, so text of a kind that nobody foresaw stays hidden.
"""

HIDDEN = "?"
