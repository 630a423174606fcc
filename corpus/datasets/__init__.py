"""Making a dataset from cuts: text rules, windows, splits and leaks. Nothing here knows the database."""
