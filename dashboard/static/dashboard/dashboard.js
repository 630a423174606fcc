// The URL is a page's whole state: a control changes it, and the server draws what it names.
(() => {
  const context = () => window.dash_clientside.callback_context;
  const triggers = () => context().triggered.filter((trigger) => trigger.value);
  const follow = (link) => {
    if (typeof link === "string" && /^(\/[a-z]|\?)/.test(link)) location.assign(link);
  };
  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    voxloom: {
      toUrl() {
        const query = new URLSearchParams(location.search);
        const isChanged = ({ id, value }) => value != null && JSON.stringify(value) !== JSON.stringify(JSON.parse(id.was));
        const changed = context().inputs_list[0].filter(isChanged);
        if (!changed.length) return window.dash_clientside.no_update;
        for (const { id, value } of changed) {
          query.delete(id.control);
          for (const part of value.length === 0 ? [""] : [value].flat()) query.append(id.control, part);
        }
        for (const name of [...query.keys()]) if (name === "from" || name.endsWith(".page")) query.delete(name);
        return `?${query}`;
      },
      followBar: () => triggers().forEach(({ value }) => follow(value.points[0].customdata)),
      followRow: () => triggers().forEach(({ value }) => getSelection().isCollapsed && follow(value.rowId.replace(/^\d+ /, ""))),
      refresh: () =>
        context().inputs_list[0].forEach(({ id, value }) => {
          const grid = document.getElementById(id.name).querySelector("[id*='\"table\"']");
          if (value && grid) dash_ag_grid.getApi(JSON.parse(grid.id))?.refreshInfiniteCache();
        }),
    },
  });
  window.dashAgGridFunctions = Object.assign(window.dashAgGridFunctions ?? {}, {
    // Dash is not told, since the grid shows this already and nothing else on the page depends on it.
    gridToUrl({ api, context: { table } }) {
      if (api.isDestroyed() || !api.isLastRowIndexKnown()) return;
      const url = new URL(location);
      const page = api.paginationGetCurrentPage();
      const order = api.getColumnState().find(({ sort }) => sort);
      const state = { page: page && page + 1, sort: order && (order.sort === "desc" ? "-" : "") + order.colId };
      for (const [name, value] of Object.entries(state)) {
        if (value) url.searchParams.set(`${table}.${name}`, value);
        else url.searchParams.delete(`${table}.${name}`);
      }
      if (url.href !== location.href) history.replaceState(history.state, "", url);
    },
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest(".vl-svg");
    const plot = button?.closest("section").querySelector(".js-plotly-plot");
    if (plot) Plotly.downloadImage(plot, { format: "svg", filename: button.name, width: plot.clientWidth, height: plot.clientHeight });
  });
})();
