"""The data contract and its calendar. The folders below make data sets from files."""
