"""Data, engine, analyses and simulations. Nothing here imports Dash, Flask or Plotly."""
