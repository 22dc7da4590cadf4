"""From a camera's images to a cleaned, levelled cloud."""
