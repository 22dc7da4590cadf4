"""One small planning interface and its back ends."""
