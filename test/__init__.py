"""A package, so that it wins over the standard library's `test`."""
