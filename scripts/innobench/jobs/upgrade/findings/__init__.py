"""What became of the queries of a log on each contender."""
