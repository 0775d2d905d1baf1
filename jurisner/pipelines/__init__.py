"""Beam: plan shards, tag them, index them; and a RunInference handler."""
