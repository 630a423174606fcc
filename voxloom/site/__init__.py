"""Settings, URLs, the console script and the private database."""
