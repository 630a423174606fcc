"""One small module for each format. They take Cuts, and know nothing of the database."""
