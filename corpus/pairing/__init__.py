"""Which recordings in a folder go with which transcript."""
