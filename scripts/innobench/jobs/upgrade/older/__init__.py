"""Reading the answers that campaigns stored as queries.json, when up to five statements of each class were tried."""
