"""Having a language model reword sentences, and checking what it wrote."""
