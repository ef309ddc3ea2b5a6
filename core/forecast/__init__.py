"""Forecasts, and how well they did."""
