"""δ, the offset from one turn's end to the next one's start: measured, fitted and tilted."""
