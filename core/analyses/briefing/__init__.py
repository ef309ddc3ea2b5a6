"""One place, several signals: the latest value, predictability and horizon of each, as their own pages give them."""
