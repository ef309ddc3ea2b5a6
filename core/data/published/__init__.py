"""Data that others publish: where they come from, and the copies that are kept."""
