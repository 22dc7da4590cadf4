"""Cutting what stands on the table into pieces."""
