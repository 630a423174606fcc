"""Jobs, and the Run that each leaves."""
