"""Who speaks which sentence, and which conditions an ablation has."""
