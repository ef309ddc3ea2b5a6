"""Writing and reading the addresses of pages and exports."""

from urllib.parse import urlencode

from ..core.settings import Query


def address(path: str, query: Query, **changes: str) -> str:
    return f"{path}?{urlencode({**query, **changes}, doseq=True)}".removesuffix("?")


def data_names(query: Query) -> list[str]:
    return list(dict.fromkeys(name for text in query.get("data", ()) for name in text.split(",") if name))
