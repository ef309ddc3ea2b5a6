"""The runner, its cache, the HTTP routes and the report."""
