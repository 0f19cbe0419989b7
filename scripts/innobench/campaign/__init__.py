"""Running a plan into a result directory: the order of its steps, attempts after faults, and continuing."""
