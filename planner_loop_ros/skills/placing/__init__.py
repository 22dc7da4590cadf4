"""Where to put things down."""
