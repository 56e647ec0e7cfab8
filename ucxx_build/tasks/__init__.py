"""Invoke entry points: each reads its flags and calls one function."""
