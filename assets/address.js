// Keeps the address, the controls and the results in step. The address is the only state.
window.dash_clientside = window.dash_clientside || {};
const epihorizon = (window.dash_clientside.epihorizon = {});
const setProps = (id, props) => window.dash_clientside.set_props(id, props);
const absolute = (path) => new URL(path, document.baseURI);
const currentPath = () => location.pathname.slice(absolute(".").pathname.length);
const section = (path) => path.split("/")[0] || "rolling";

let shownPath = null;
let selection = new URLSearchParams();

function follow(rebuild) {
  const path = currentPath();
  const data = { path, search: location.search.slice(1), time: performance.now() };
  document.body.classList.add("loading");
  document.body.classList.toggle("leaving", path !== shownPath);
  document.body.dataset.page = path;
  if (path !== shownPath) scrollTo(0, 0);
  for (const link of document.querySelectorAll(".masthead nav a")) {
    const current = section(link.getAttribute("href")) === section(path);
    current ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current");
    if (current) document.title = `${link.textContent} · EpiHorizon`;
    if (current && link.dataset.carries && !path.includes("/")) selection = new URLSearchParams(location.search);
  }
  setProps("progress", { children: null });
  if (rebuild || path !== shownPath) setProps("frame", { data });
  setProps("view", { data });
  shownPath = path;
}

function go(url, rebuild) {
  if (absolute(url).href !== location.href) history.pushState(null, "", absolute(url));
  follow(rebuild);
}

// Returns the settings whose controls changed since the last call, as [name, texts]. A new set changes nothing.
const known = {};
function changedControls() {
  const inputs = window.dash_clientside.callback_context.inputs_list[0];
  if (!inputs.length) return [];
  const values = {};
  for (const { id, value } of inputs.toSorted((a, b) => a.id.part - b.id.part)) {
    const items = [value ?? []].flat();
    const isRange = items.length === 2 && items.every(Number.isInteger);
    const texts = isRange ? [[...new Set(items)].join("-")] : items.map(String).filter(Boolean);
    values[id.name] = [...new Set([...(values[id.name] ?? []), ...texts])];
    const readout = document.getElementById(JSON.stringify(id, Object.keys(id).sort()))?.closest(".field")?.querySelector("output");
    if (readout) readout.firstChild.nodeValue = texts[0].replace("-", "–");
  }
  const { role, set } = inputs[0].id;
  const before = known[role]?.set === set ? known[role].values : values;
  known[role] = { set, values };
  return Object.entries(values).filter(([name, texts]) => JSON.stringify(texts) !== JSON.stringify(before[name]));
}

function withSettings(changes) {
  const query = new URLSearchParams(location.search);
  query.delete("page");
  for (const [name, texts] of changes) {
    query.delete(name);
    texts.forEach((text) => query.append(name, text));
  }
  return query;
}

Object.assign(epihorizon, {
  start: () => void follow(true),
  arrive: () => document.body.classList.remove("loading", "leaving"),
  followSwitch: (url) => void go(url, true),
  changeSetting() {
    const changes = changedControls();
    const changed = (...names) => changes.some(([name]) => names.includes(name));
    const query = withSettings(changes);
    if (changed("period")) ["window", "tau", "at"].forEach((name) => query.delete(name));
    if (changed("data")) {
      document.body.classList.add("loading");
      setProps("switch", { data: { path: currentPath(), search: `${query}`, time: performance.now() } });
    } else if (changes.length) {
      go(`${currentPath()}?${query}`, changed("period", "combine"));
    }
  },
  pickWindow(click) {
    if (click) go(`${currentPath()}?${withSettings([["at", [click.points[0].x.slice(0, 10)]]])}`);
  },
  openPlace(click) {
    const place = click?.points[0].customdata;
    if (place) go(`${document.getElementById("map").dataset.opens}&${new URLSearchParams({ location: place })}`);
  },
});

addEventListener("popstate", () => follow(true));

// Links between pages keep the app loaded, and those in the navigation take the selection along.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([data-action])");
  if (!link || link.origin !== location.origin || shownPath === null) return;
  const carries = link.dataset.carries?.split(" ");
  const url = new URL(link.href);
  if (carries) url.search = new URLSearchParams([...selection].filter(([name]) => carries.includes(name)));
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(url, !link.closest("th, .pager, #inside"));
});

// A finger on a chart scrolls the page; a tap still picks a point.
document.addEventListener("touchstart", (event) => event.target.closest(".js-plotly-plot") && event.stopPropagation(), true);
