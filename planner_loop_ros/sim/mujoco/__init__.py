"""The embedded cell's parts."""
