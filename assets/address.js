// The address is the only state. This keeps it, the links and the page's frame in step.
// A script's variables are its own: the others call its functions.
const absolute = (path) => new URL(path, document.baseURI);
const RULES = JSON.parse(document.getElementById("rules").textContent);
const FRAME_PATIENCE = 3000; // ms
const REBUILDING = ["location", "period", "combine", "as_of"]; // they change what other controls show or offer
const HOME = document.querySelector(".brand").dataset.page;

// During a drag, or while new data load, this runs ahead of the browser's address.
let here = new URL(location.href);
let shownPath = null;
let frameAskedFor = null;
let frameTimer = null;
let selection = new URLSearchParams();
let dragging = false;
let switching = null; // until the server has said which settings suit new data

const isDragging = () => dragging;
const isSwitching = () => Boolean(switching);
const currentQuery = () => new URLSearchParams(here.search);
const currentPath = () => here.pathname.slice(absolute(".").pathname.length).replace(/\/$/, "") || HOME;
const rules = (path = currentPath()) => RULES[path] ?? { label: "Not found", carries: [], showsAnyway: [], readsAs: {}, resets: {} };

function withSetting(search, name, texts) {
  const query = new URLSearchParams(search);
  ["page", name].forEach((key) => query.delete(key));
  texts.forEach((text) => query.append(name, text));
  return query;
}

// The controls are made anew from the address, unless it is they that changed it.
function go(url, rebuild = true) {
  here = absolute(url);
  switching = null;
  if (here.href !== location.href) history.pushState(null, "", here);
  follow(rebuild);
}

// Another place has another answer, which stands at the top.
function visit(url) {
  const places = ({ searchParams }) => searchParams.getAll("location").join("\n");
  const isNewPlace = places(absolute(url)) !== places(here);
  go(url);
  if (isNewPlace) scrollTo(0, 0);
}

function changeSetting(name, texts) {
  const query = withSetting(here.search, name, texts);
  if (query.getAll(name).join("\n") === here.searchParams.getAll(name).join("\n")) return;
  if (name !== "data") rules().resets[name]?.forEach((key) => query.delete(key));
  here = absolute(`${currentPath()}?${query}`);
  if (name === "data" || switching) switching = switchData();
  else if (dragging) follow();
  else go(here, REBUILDING.includes(name));
}

// The server says which settings suit the new data. Any that is picked meanwhile is checked too.
// Without its word, none that depends on the data is kept.
async function switchData() {
  const asked = here;
  showWaiting();
  const kept = await request(`switch/${currentPath()}${asked.search}`, {}, RESEND_AFTER).then(
    (response) => response.text(),
    () => new URLSearchParams([...asked.searchParams].filter(([name]) => !rules().resets.data?.includes(name))),
  );
  if (here === asked) go(`${currentPath()}?${kept}`);
}

const beginDrag = () => (dragging = true);
function endDrag() {
  if (dragging && here.href !== location.href && !switching) history.pushState(null, "", here);
  dragging = false;
}

function forgetData(id) {
  if (selection.getAll("data").some((name) => name.startsWith(id))) selection = new URLSearchParams();
  follow();
}

function follow(rebuild) {
  const path = currentPath();
  const isNewPage = path !== shownPath;
  shownPath = path;
  if (isNewPage) enterPage();
  const settlesData = here.searchParams.has("data") || rules().withOwnData?.includes(here.searchParams.get("location"));
  const taken = settlesData ? rules().carries : carriedTo(path);
  for (const name of taken) selection = withSetting(selection, name, here.searchParams.getAll(name));
  updateLinks();
  if (rebuild || isNewPage || !rules().live) askForFrame();
  askForResults();
}

function enterPage() {
  document.body.dataset.page = currentPath();
  document.body.classList.toggle("with-controls", Boolean(rules().controls));
  document.title = `${rules().label} · EpiHorizon`;
  closePanels();
  clearResults();
  scrollTo(0, 0);
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.textContent === rules().label ? "page" : null;
  }
}

// A disease that a page shows anyway, beside others, does not narrow it down.
function carriedTo(path) {
  const { carries, showsAnyway } = rules(path);
  return carries.filter((name) => name !== "data" || !showsAnyway.includes(selection.getAll(name).join()));
}

// Links to pages hold the selection, so that it also goes along into a new tab.
function updateLinks() {
  for (const link of document.querySelectorAll("a[data-page]")) {
    const url = absolute(link.dataset.page);
    url.search = new URLSearchParams([...selection].filter(([name]) => carriedTo(link.dataset.page).includes(name)));
    for (const [theirs, own] of Object.entries(rules(link.dataset.page).readsAs)) {
      if (selection.has(theirs) && !selection.has(own)) url.searchParams.set(own, selection.get(theirs));
    }
    link.href = url;
  }
}

function askForFrame() {
  clearTimeout(frameTimer);
  frameAskedFor = here.href;
  document.body.classList.add("framing");
  setProps("frame", { data: { path: currentPath(), search: here.search.slice(1), time: performance.now() } });
}

// Dash tells no one of a dropped request. Once the results have come the data are loaded, so a late frame is a lost one.
function insistOnFrame(patience = FRAME_PATIENCE) {
  clearTimeout(frameTimer);
  if (!document.body.classList.contains("framing")) return;
  frameTimer = setTimeout(() => {
    showProgress(NO_ANSWER);
    askForFrame();
    insistOnFrame(2 * patience);
  }, patience);
}

offerToDash({
  start: () => void follow(true),
  frameArrived() {
    // A control that was used meanwhile would otherwise show its old value.
    if (frameAskedFor !== here.href) return askForFrame();
    clearTimeout(frameTimer);
    document.body.classList.remove("framing");
    if (!document.body.classList.contains("loading")) showProgress("");
    updateLinks();
  },
});

addEventListener("popstate", () => go(location.href));

// Links between pages keep the app loaded.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([data-action], [download])");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || link.origin !== location.origin || shownPath === null || opensElsewhere) return;
  event.preventDefault();
  closePanels();
  while (switching) await switching; // the link then holds the new data
  if (link.ariaDisabled !== "true") visit(link.href);
});
