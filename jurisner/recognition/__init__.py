"""Text to mentions: words, pieces, windows, the model and decoding."""
