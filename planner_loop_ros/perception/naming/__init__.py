"""Colours and names."""
