"""From a dump, a query log and a production my.cnf to a campaign."""
