"""Speaking a text in the voice, or in the manner, of a reference speaker."""
