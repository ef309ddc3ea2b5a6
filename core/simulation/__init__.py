"""Seeded epidemic models."""
