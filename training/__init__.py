"""Fine-tuning, evaluation and comparison."""
