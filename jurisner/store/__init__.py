"""The Parquet store, its commits and its run reports."""
