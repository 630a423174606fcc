"""One small module for each format. Readers give Utterances, writers take Cuts, and none knows the database."""
