"""Answering a file of requests, in a way that outlasts a kill."""
