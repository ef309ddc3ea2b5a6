"""Predictability through time: rolling or expanding windows (the study's Figs. 1 and 4a)."""
