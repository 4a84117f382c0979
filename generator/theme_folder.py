"""The built-in theme lies inside the package in a wheel, and beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
THEME = (PACKAGE if (PACKAGE / "themes").is_dir() else PACKAGE.parent) / "themes" / "default"
