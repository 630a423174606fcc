"""Training, evaluating and comparing, with their records."""
