"""One module a question: settings, tables, cost and findings."""
