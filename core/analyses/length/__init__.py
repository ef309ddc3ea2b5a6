"""Predictability against the length of history looked at (the study's Fig. 2)."""
