"""Results in words: one module an analysis, with its sentences and its methods paragraph."""
