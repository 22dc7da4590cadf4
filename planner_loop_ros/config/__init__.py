"""Settings, the files that they are read from, and the plugins that they name."""
