"""Reproducing "Controlling keywords and their positions in text generation" (Sasazawa et al., 2023)."""
