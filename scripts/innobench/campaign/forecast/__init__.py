"""What a plan will take and what it can find, worked out before it runs."""
