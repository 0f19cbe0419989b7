"""Planning: everything about a campaign that can be decided before anything runs."""
