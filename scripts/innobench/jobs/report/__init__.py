"""Writing a report. `innobench.report` makes its content."""
