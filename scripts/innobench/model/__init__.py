"""The records that every stage shares, as a result directory stores them."""
