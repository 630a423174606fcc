"""From a transcript file to speaker turns."""
