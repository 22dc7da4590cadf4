"""Lasting identities for what is seen."""
