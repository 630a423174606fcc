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
        query.delete("from");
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
  document.addEventListener("click", (event) => {
    const button = event.target.closest(".vl-svg");
    const plot = button?.closest("section").querySelector(".js-plotly-plot");
    if (plot) Plotly.downloadImage(plot, { format: "svg", filename: button.name, width: plot.clientWidth, height: plot.clientHeight });
  });
})();
