"""Fictional rulings for the demo and for checking exports."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("rulings.jsonl")
