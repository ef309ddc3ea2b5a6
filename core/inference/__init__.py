"""From scores to intervals, tests and verdicts. It works on plain arrays."""
