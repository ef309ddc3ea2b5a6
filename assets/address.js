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

// The setting whose control was just used, as [name, texts]. Controls that share a name add up to one setting.
function changedControl() {
  const { inputs_list, triggered } = window.dash_clientside.callback_context;
  if (triggered.length !== 1 || triggered[0].prop_id === ".") return [];
  const element = triggered[0].prop_id.replace(/\.value$/, "");
  const { name } = JSON.parse(element);
  const items = inputs_list[0].filter(({ id }) => id.name === name).flatMap(({ value }) => value ?? []);
  const texts = [...new Set(items)].map(String).filter(Boolean);
  const rangeReadout = document.getElementById(element)?.closest(".field").querySelector("output");
  if (rangeReadout) rangeReadout.firstChild.nodeValue = texts.join("–");
  return [name, rangeReadout ? [texts.join("-")] : texts];
}

function withSetting(search, name, texts) {
  const query = new URLSearchParams(search);
  ["page", name].forEach((key) => query.delete(key));
  texts.forEach((text) => query.append(name, text));
  return query;
}

Object.assign(epihorizon, {
  start: () => void follow(true),
  arrive: () => document.body.classList.remove("loading", "leaving"),
  followSwitch: (url) => void go(url, true),
  changeSetting() {
    const [name, texts] = changedControl();
    if (!name) return;
    const query = withSetting(location.search, name, texts);
    if (name === "period") ["window", "tau", "at"].forEach((key) => query.delete(key));
    if (name !== "data") return go(`${currentPath()}?${query}`, ["period", "combine"].includes(name));
    document.body.classList.add("loading");
    setProps("switch", { data: { path: currentPath(), search: `${query}`, time: performance.now() } });
  },
  pickWindow(click) {
    if (click) go(`${currentPath()}?${withSetting(location.search, "at", [click.points[0].x.slice(0, 10)])}`);
  },
  openPlace(click) {
    const place = click?.points[0].customdata;
    if (place) go(`${document.getElementById("map").dataset.opens}&${new URLSearchParams({ location: place })}`);
  },
});

addEventListener("popstate", () => follow(true));

// Links between pages keep the app loaded, and those in the navigation take the selection along.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([data-action], [download])");
  if (!link || link.origin !== location.origin || shownPath === null) return;
  const carries = link.dataset.carries?.split(" ");
  const url = new URL(link.href);
  if (carries) url.search = new URLSearchParams([...selection].filter(([name]) => carries.includes(name)));
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(url, !link.closest("th, .pager, #inside"));
});

// A slider's number box hands its value over only when it loses the focus.
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches(".dash-range-slider-input")) return;
  target.blur();
  target.focus();
});

// A finger on a chart scrolls the page; a tap still picks a point.
document.addEventListener("touchstart", (event) => event.target.closest(".js-plotly-plot") && event.stopPropagation(), true);
