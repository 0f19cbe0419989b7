"""Many campaigns over time, and the changes in their results."""
