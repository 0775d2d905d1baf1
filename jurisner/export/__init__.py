"""Checkpoint to model folder: convert, fuse, quantise, verify."""
