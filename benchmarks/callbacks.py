"""The requests that a browser makes of the dashboard."""

from collections.abc import Sequence
from typing import Any

CALLBACK = "/dashboard/_dash-update-component"


def _url(page: str, query: str) -> list[dict[str, str]]:
    values = {"pathname": f"/dashboard/{page}/", "search": f"?{query}"}
    return [{"id": "url", "property": name, "value": value} for name, value in values.items()]


def page_request(page: str, query: str = "") -> dict[str, Any]:
    outputs = {"id": "view", "property": "children"}
    return {"output": "view.children", "outputs": outputs, "inputs": _url(page, query), "changedPropIds": []}


def rows_request(page: str, table: str, query: str = "", *, start: int = 0, sort: Sequence[Any] = ()) -> dict[str, Any]:
    asked = {
        "id": {"table": table, "of": 0},
        "property": "getRowsRequest",
        "value": {"startRow": start, "sortModel": list(sort)},
    }
    outputs = {"id": {"table": table, "of": 0}, "property": "getRowsResponse"}
    output = '{"of":["MATCH"],"table":["MATCH"]}.getRowsResponse'
    return {"output": output, "outputs": outputs, "inputs": [asked], "state": _url(page, query), "changedPropIds": []}


def components(tree: Any, kind: str) -> list[Any]:
    if isinstance(tree, list):
        return [found for part in tree for found in components(part, kind)]
    if not isinstance(tree, dict):
        return []
    return [tree["props"]] * (tree["type"] == kind) + components(tree["props"].get("children"), kind)
