"""Where the parts that are not Python live."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def root() -> Path:
    """The folder with `R/`, `analysis.qmd`, `report/` and `data/`.

    That is the copy inside the wheel or, in an editable install, the checkout.
    """
    shipped = PACKAGE / "_compendium"
    return shipped if shipped.is_dir() else PACKAGE.parents[1]
