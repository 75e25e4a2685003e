"""The two papers: their methods and models, and their reproductions."""
