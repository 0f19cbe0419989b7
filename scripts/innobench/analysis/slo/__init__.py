"""The highest rate that holds a latency target, from the trials that `--slo` made."""
