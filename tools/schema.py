"""Write R/results-schema.R from Python's schema and registries: ./run python tools/schema.py"""

import json
import textwrap
from collections.abc import Iterable
from pathlib import Path

from crlmrad.features.sets import FEATURE_SETS
from crlmrad.models.registry import MODELS
from crlmrad.results import schema
from crlmrad.results.key import KEY

TARGET = Path(__file__).resolve().parents[1] / "R" / "results-schema.R"


def vector(name: str, items: Iterable[str]) -> str:
    # A no-break space keeps each item on one line.
    joined = ", ".join(item.replace(" ", "\xa0") for item in items)
    body = textwrap.fill(
        joined, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    return f"{name} <- c(\n{body}\n)\n".replace("\xa0", " ")


def r_source() -> str:
    lists = {
        "key_columns": KEY,
        "text_columns": schema.TEXT_COLUMNS,
        "result_stems": schema.TABLES,
    }
    labels = {
        "model_names": {name: model.label for name, model in MODELS.items()},
        "feature_set_names": {name: one.label for name, one in FEATURE_SETS.items()},
    }
    return "\n".join(
        [
            "# Written by tools/schema.py from the Python package. Do not edit by hand.\n",
            f"format_version <- {schema.FORMAT_VERSION}\n",
            *(vector(name, map(json.dumps, items)) for name, items in lists.items()),
            *(
                vector(name, (f"{code} = {json.dumps(text)}" for code, text in named.items()))
                for name, named in labels.items()
            ),
        ]
    )


if __name__ == "__main__":
    TARGET.write_text(r_source(), encoding="utf-8")
