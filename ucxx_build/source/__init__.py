"""Checkouts and git."""
