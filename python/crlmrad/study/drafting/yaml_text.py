"""Users' names written into YAML, where none may end a comment or start a key."""

import json
from collections.abc import Iterable


def quote(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=not str(text).isprintable())


def quote_all(texts: Iterable[object]) -> str:
    return f"[{', '.join(map(quote, texts))}]"
