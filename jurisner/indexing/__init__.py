"""The index entry, the query, and the server and embedded back ends."""
