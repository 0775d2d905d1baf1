"""Mentions to keys: find references, resolve them in their document, and name them."""
