"""Epidemics on networks with regular and irregular contacts (the study's Fig. 5)."""
