"""What was unequal between contenders, and why."""
