"""The search page and the HTTP API: one read-only process over either kind of index."""
