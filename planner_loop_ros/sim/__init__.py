"""Scenarios and simulated cells."""
