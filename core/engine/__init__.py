"""Ordinal patterns, their entropy and what chance gives, on plain arrays."""
