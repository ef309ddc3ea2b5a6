"""The commands that `cli.py` joins."""
