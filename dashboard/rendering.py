"""A page's parts as Dash components."""

import itertools
import json
import zlib
from typing import Any

from dash import dcc, html
from dash_ag_grid import AgGrid

from dashboard.parts import Choice, Column, Figure, Heading, Note, Part, Player, Slider, Table, View

PAGE_ROWS = 10
_LIVE_MS = 4000


def render(view: View) -> list[Any]:
    children: list[Any] = []
    for is_control, parts in itertools.groupby(view.parts, key=lambda part: isinstance(part, Choice | Slider)):
        own = [_component(part, view) for part in parts]
        children += [html.Div(own, className="vl-controls")] if is_control else own
    return children


def _component(part: Part, view: View) -> Any:
    match part:
        case Choice(name, label, options, value):
            offered: Any = [{"label": words, "value": key} for key, words in options.items()]
            menu = dcc.Dropdown(
                offered, value, multi=isinstance(value, list), clearable=False, id=_control(name, value)
            )
            return html.Div([html.Span(label), menu], id=f"choose-{name}")
        case Slider(name, label, (low, high), step, value):
            ends: Any = {low: f"{low:g}", high: f"{high:g}"}
            slider = dcc.Slider(low, high, step, marks=ends, value=value, id=_control(name, value))
            # Dash hides its own box for the value when a slider is as narrow as these.
            return html.Div([html.Span(f"{label}: {value:zg}"), slider], id=f"slide-{name}")
        case Heading(text):
            return html.H3(text, className="vl-heading")
        case Note(text, command):
            return html.P([text, *([html.Code(command)] if command else [])], className="vl-note")
        case Player(url):
            return html.Audio(src=url, controls=True, preload="none", className="vl-wide")
        case Figure():
            return _card(part, [], _graph(part))
        case Table():
            kinds = {"csv": "CSV"} | ({"tex": "LaTeX"} if part.has_latex else {})
            links = [html.A(words, href=f"{part.name}.{kind}{view.url_with()}") for kind, words in kinds.items()]
            return _card(part, links, part.body() if part.body else _grid(part, view))


def _control(name: str, value: object) -> dict[str, str]:
    """It carries the value that it was drawn with, so that being drawn is not taken for a change."""
    return {"control": name, "was": json.dumps(value)}


def _card(part: Figure | Table, links: list[Any], body: Any) -> Any:
    if isinstance(part, Figure):
        links = [html.Button("SVG", className="vl-svg", name=part.name)]
    timer = [dcc.Interval({"timer": type(part).__name__, "name": part.name}, _LIVE_MS)] if part.is_live else []
    header = html.Header([html.H4(part.title), *links])
    return html.Section([header, body, *timer], id=part.name, className="vl-card" + " vl-wide" * part.is_wide)


def _graph(figure: Figure) -> Any:
    drawn, config = figure.plot(), {"displayModeBar": False, "responsive": True}
    style, place = (
        {"height": drawn["layout"]["height"]},
        {"figure": "live" if figure.is_live else "still", "name": figure.name},
    )
    return dcc.Graph(id=place, figure=drawn, config=config, style=style)  # type: ignore[arg-type]


def _grid(table: Table, view: View) -> Any:
    page, order = max(int(view.number(f"{table.name}.page", 1)) - 1, 0), view.query.get(f"{table.name}.sort")
    options = {
        "pagination": True,
        "paginationPageSize": PAGE_ROWS,
        "paginationPageSizeSelector": False,
        "cacheBlockSize": PAGE_ROWS,
        "infiniteInitialRowCount": page * PAGE_ROWS + 1,
        # dash-ag-grid remembers one request, and would leave any other unanswered.
        "maxConcurrentDatasourceRequests": 1,
        "suppressMultiSort": True,
        "context": {"table": table.name},
        "domLayout": "autoHeight",
        "rowHeight": 32,
        "enableCellTextSelection": True,
        "suppressFieldDotNotation": True,
    }
    return AgGrid(
        # With another URL it is another grid, which asks for its rows afresh.
        id={"table": table.name, "of": zlib.crc32(view.url_with().encode())},
        columnDefs=[_column(column, order, is_wide=table.is_wide) for column in table.columns],
        defaultColDef={"wrapHeaderText": True, "autoHeaderHeight": True},
        rowModelType="infinite",
        getRowId="params.data._id",
        dashGridOptions=options,
        paginationGoTo=page or None,
        eventListeners={event: ["gridToUrl(params)"] for event in ("sortChanged", "paginationChanged")},
        style={"height": None},
    )


def _column(column: Column, order: object, *, is_wide: bool) -> dict[str, Any]:
    shared = {"field": column.key, "headerName": column.heading, "sortable": column.can_sort}
    if column.can_sort and order in {column.key, f"-{column.key}"}:
        shared["initialSort"] = "asc" if order == column.key else "desc"
    if not column.form:
        return shared | {"flex": 2, "minWidth": 185 if is_wide else 110, "tooltipField": column.key}
    formatted = f"params.value == null ? '' : d3.format('{column.form}')(params.value)"
    return shared | {"flex": 1, "minWidth": 80, "type": "rightAligned", "valueFormatter": {"function": formatted}}
