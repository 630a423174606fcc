"""The training loop and its engines. They run in processes of their own, which know nothing of the database."""
