// Drawing the figures of a page, and what clicks, zooms and legends do to the address.
const PLOT_CONFIG = { ...JSON.parse(document.getElementById("plot-config").textContent), responsive: false, doubleClick: "autosize" };
const DOUBLE_CLICK = 350; // ms
const plotlyLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
const digests = new Map(); // of what each element shows

const drawnDigests = () => [...digests.values()].join(" ");
const sizeOf = (element) => ({ width: element.clientWidth, height: element.clientHeight });
const unescaped = (text) => new DOMParser().parseFromString(text, "text/html").body.textContent;

const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const size = sizeOf(target);
    if (size.width && (size.width !== target.layout.width || size.height !== target.layout.height)) Plotly.relayout(target, size);
  }
});

// False if the page has no place for the figure yet.
async function draw({ figure, digest, plot }) {
  await plotlyLoaded;
  const element = document.getElementById(`plot-${figure}`);
  if (!element) return false;
  const isNew = !digests.has(element);
  digests.set(element, digest);
  element.style.setProperty("--height", `${plot.layout.height}px`);
  const drawing = Plotly.react(element, plot.data, { ...plot.layout, ...sizeOf(element) }, PLOT_CONFIG);
  if (isNew) listenTo(element);
  await drawing;
  return true;
}

function forgetRemovedPlots() {
  for (const element of [...digests.keys()].filter(({ isConnected }) => !isConnected)) {
    digests.delete(element);
    resizer.unobserve(element);
    Plotly.purge(element);
  }
}

function listenTo(element) {
  // The plot no longer is what the server sent, so it must be sent again.
  const changeView = (name, texts) => {
    digests.set(element, "");
    changeSetting(name, texts);
  };
  const readLegend = () => {
    const listed = [...element.data, ...(element.layout.shapes ?? [])].filter((item) => item.name && item.showlegend !== false);
    // A group goes by the name of its first line.
    const items = listed.filter((item) => !item.legendgroup || item === listed.find(({ legendgroup }) => legendgroup === item.legendgroup));
    // A name that quotes a number would not outlast the next change, so such a line has a lasting one in `meta`.
    const hidden = items.filter(({ visible }) => visible === "legendonly").map(({ meta, name }) => unescaped(meta ?? name));
    const ours = items.flatMap(({ meta, name }) => [meta ?? name, name]).map(unescaped);
    const elsewhere = currentQuery().getAll("hide").filter((name) => !ours.includes(name));
    changeView("hide", [...new Set([...elsewhere, ...hidden])]);
  };
  element.on("plotly_restyle", readLegend);
  element.on("plotly_update", readLegend);
  element.on("plotly_relayout", (changes) => {
    if (Object.keys(changes).some((key) => key.startsWith("shapes"))) readLegend();
    if (changes["xaxis.autorange"]) changeView("zoom", []);
    else if (Object.keys(changes).some((key) => key.startsWith("xaxis.range"))) {
      changeView("zoom", [element.layout.xaxis.range.map((date) => date.slice(0, 10)).join()]);
    }
  });
  // A double click ends a zoom, so a click on a zoomed chart waits to see whether it is the first of two.
  let pendingClick;
  element.on("plotly_click", (click) => {
    clearTimeout(pendingClick);
    const delay = currentQuery().has("zoom") ? DOUBLE_CLICK : 0;
    pendingClick = setTimeout(() => clicks[element.dataset.click]?.(click, element), delay);
  });
  element.on("plotly_doubleclick", () => setTimeout(() => clearTimeout(pendingClick)));
  resizer.observe(element);
}

const clicks = {
  // The click reports a point on every line, so the nearest is taken.
  pickWindow({ points, event }, element) {
    const height = event.clientY - element.getBoundingClientRect().top;
    const distance = (point) => Math.abs(pixelsFromTop(point) - height);
    const [nearest] = points.filter(({ data }) => data.meta).sort((one, other) => distance(one) - distance(other));
    const query = withSetting(currentQuery(), "at", [String((nearest ?? points[0]).x).slice(0, 10)]);
    if (nearest && query.getAll("location").length > 1) query.set("at_location", unescaped(nearest.data.meta));
    go(`${currentPath()}?${query}`);
  },
  openPlace({ points: [{ customdata }] }, element) {
    if (!customdata) return;
    const location = unescaped(customdata);
    const { any_place, sum_name, sum_page } = JSON.parse(element.dataset.opens);
    visit(location === sum_name ? sum_page : `${any_place}&${new URLSearchParams({ location })}`);
  },
};

// A finger on a chart scrolls the page; a tap still picks a point.
document.addEventListener("touchstart", (event) => event.target.closest(PLOT) && event.stopPropagation(), true);
