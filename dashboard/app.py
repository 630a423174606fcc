"""The Dash application. It has one layout for all pages, and draws whatever the URL names."""

import functools
from typing import Any

import flask
from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import Http404, QueryDict

from dashboard.catalogue import viewed
from dashboard.parts import Figure, Table, View
from dashboard.rendering import PAGE_ROWS, render
from dashboard.tables import rows_between

PREFIX, USER = "/dashboard/", "voxloom.user"
_INDEX = "{%css%}{%app_entry%}{%config%}{%scripts%}{%renderer%}"
_URL = State("url", "pathname"), State("url", "search")


@functools.cache
def dash_app() -> Any:
    app: Any = Dash(
        __name__,
        url_base_pathname=PREFIX,
        index_string=_INDEX,
        suppress_callback_exceptions=True,
        update_title=None,
        add_log_handler=False,
        enable_mcp=False,
        use_async=False,
        csrf_token_name=settings.CSRF_COOKIE_NAME,
    )
    app.layout = html.Div([dcc.Location("url", refresh=False), html.Div(id="view", className="vl-page")])
    for refusal, status in ((PermissionDenied, 403), (Http404, 404)):
        app.server.register_error_handler(refusal, lambda error, status=status: ("", status))
    app.callback(Output("view", "children"), Input("url", "pathname"), Input("url", "search"))(_page)
    table, live = {"table": MATCH, "of": MATCH}, {"figure": "live", "name": MATCH}
    app.callback(Output(table, "getRowsResponse"), Input(table, "getRowsRequest"), *_URL)(_rows)
    app.callback(
        Output(live, "figure"),
        Input({"timer": "Figure", "name": MATCH}, "n_intervals"),
        *_URL,
        prevent_initial_call=True,
    )(_redrawn)
    controls = Input({"control": ALL, "was": ALL}, "value")
    app.clientside_callback(ClientsideFunction("voxloom", "toUrl"), Output("url", "search"), controls)
    app.clientside_callback(
        ClientsideFunction("voxloom", "followBar"), Input({"figure": ALL, "name": ALL}, "clickData")
    )
    app.clientside_callback(ClientsideFunction("voxloom", "followRow"), Input({"table": ALL, "of": ALL}, "cellClicked"))
    app.clientside_callback(
        ClientsideFunction("voxloom", "refresh"), Input({"timer": "Table", "name": ALL}, "n_intervals")
    )
    return app


def _view(path: Any, search: Any) -> View:
    query = QueryDict(str(search or "").removeprefix("?"))
    return viewed(str(path).removeprefix(PREFIX).strip("/"), query, flask.request.environ[USER])


def _page(path: str, search: str) -> list[Any]:
    return render(_view(path, search))


def _rows(request: Any, path: str, search: str) -> Any:
    if not request or not (table := _view(path, search).named(Table, ctx.outputs_list["id"]["table"])):
        return no_update
    order = next(((own["colId"], own["sort"] == "desc") for own in request.get("sortModel") or ()), None)
    rows, count = rows_between(table, start := int(request["startRow"]), start + PAGE_ROWS, order)
    # The id of a row is all that a click tells, so it holds the row's link.
    return {
        "rowData": [row | {"_id": f"{n} {row.pop('link', '')}"} for n, row in enumerate(rows, start)],
        "rowCount": count,
    }


def _redrawn(ticks: int, path: str, search: str) -> Any:
    figure = _view(path, search).named(Figure, ctx.outputs_list["id"]["name"])
    return figure.plot() if figure else no_update
