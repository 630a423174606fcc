"""Reading references and hypotheses, and comparing two systems. Nothing here knows the database."""
