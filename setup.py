"""Beam builds the package for its workers from this file: `-- --setup_file=./setup.py`."""

from setuptools import setup

setup()
