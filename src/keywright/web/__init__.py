"""The writing page and the HTTP API behind it."""
