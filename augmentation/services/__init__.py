"""Augmentation and ablation, on the database."""
