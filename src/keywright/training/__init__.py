"""One trainer, and a file for each recipe."""
