"""Beam: plan shards, tag them, index them; and a RunInference handler."""

import logging

# Importing Beam warns that BigQuery's client is missing, which nothing here uses.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))
