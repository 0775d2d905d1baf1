"""Corpora, fine-tuning, distillation and evaluation."""
