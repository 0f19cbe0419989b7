"""Another host and its servers, driven over SSH through the same two protocols as local ones."""
