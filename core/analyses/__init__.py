"""One module a question: settings, tables, size and findings."""
