"""Permutation entropy of windows, beside what chance gives. It works on plain arrays."""
