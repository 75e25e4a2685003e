"""Keywright."""
