"""Where the package's data files are."""

from pathlib import Path


def share_dir() -> Path:
    """The folder that holds `config`: the checkout itself, or `share/` under the install prefix."""
    package = Path(__file__).parents[1]
    if (package.parent / "package.xml").exists():
        return package.parent
    return package.parents[3] / "share" / package.name
