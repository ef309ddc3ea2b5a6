"""One module a page: layout and callbacks, with nothing computed here."""
