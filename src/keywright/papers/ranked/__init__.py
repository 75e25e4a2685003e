"""Reproducing "Ranked Keywords to Story Generation" (Dong)."""
