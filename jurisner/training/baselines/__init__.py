"""The published baselines, as Hugging Face models, so that the one trainer and scorer serve."""
