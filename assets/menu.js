// What the buttons do: each names its action in data-action.
let toastTimer;
function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 2000 + 50 * message.length);
}

const RESEND_AFTER = [500, 1000, 2000]; // ms, for requests that change nothing on the server

// A dropped request is sent again after each of the `pauses`.
async function request(url, options, pauses = []) {
  const response = await fetch(url, options).catch(() => null);
  if (!response) {
    if (!pauses.length) throw new Error("The server did not answer, or the file changed. Try again.");
    await new Promise((resolve) => setTimeout(resolve, pauses[0]));
    return request(url, options, pauses.slice(1));
  }
  if (response.ok) return response;
  // The app's own refusals are sentences. A proxy's are whole pages.
  const isPage = response.headers.get("Content-Type")?.includes("html");
  throw new Error(isPage ? `The server answered with error ${response.status}. Try again.` : await response.text());
}

// Not in the address, so that a copied link never carries it.
let withCounts = false;
let hasAnswered = false;
document.addEventListener("change", ({ target }) => target.id === "counts" && answerAboutCounts(target.checked));
const restoreCounts = () => document.querySelectorAll("#counts").forEach((box) => (box.checked = withCounts));

function answerAboutCounts(answer) {
  withCounts = answer;
  hasAnswered = true;
  restoreCounts();
}

// Where an export is of little use without its values, the first one asks. False if the question is dismissed.
async function askAboutCounts() {
  const dialog = document.getElementById("ask-counts");
  if (!dialog || hasAnswered) return true;
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue) answerAboutCounts(dialog.returnValue === "yes");
  return hasAnswered;
}

function exportUrl(path) {
  const url = absolute(path);
  if (document.querySelector("#counts:checked")) url.searchParams.set("counts", "yes");
  return url;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const bytesOf = (text) => Uint8Array.from(text, (letter) => letter.charCodeAt(0));

// A PNG gets the chunk that states its dpi, right after its header.
function imageBlob(content, chunk) {
  if (!chunk) return new Blob([content], { type: "image/svg+xml" });
  const png = bytesOf(atob(content));
  const dpi = Uint8Array.from(chunk.match(/../g), (pair) => parseInt(pair, 16));
  return new Blob([png.slice(0, 33), dpi, png.slice(33)], { type: "image/png" });
}

// Browsers give the clipboard to secure pages only, so the text is also shown for copying by hand.
async function copy(text, alwaysShow) {
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (copied && !alwaysShow) return toast("Link copied");
  const dialog = document.getElementById("copied");
  dialog.querySelector("h2").textContent = copied ? "Copied to the clipboard" : "Copy this text";
  dialog.querySelector("textarea").value = text;
  dialog.showModal();
  dialog.querySelector("textarea").select();
}

// On a phone the settings and the further pages fold away behind a button each.
function togglePanel(_, button) {
  const open = button.ariaExpanded !== "true";
  closePanels();
  button.ariaExpanded = open;
}

// The settings would cover the first chart, so it moves up above them.
function toggleSettings(_, button) {
  togglePanel(_, button);
  const chart = document.querySelector(".lead .plot");
  if (button.ariaExpanded === "true" && chart?.getBoundingClientRect().top > 0) chart.scrollIntoView();
}

const closePanels = () => document.querySelectorAll("#more, #settings").forEach((button) => (button.ariaExpanded = false));

const defineActions = (more) => Object.assign(actions, more);
const actions = {
  again: () => follow(true),
  skip: () => document.getElementById("results").focus(),
  more: togglePanel,
  settings: toggleSettings,
  copy: ({ url }) => copy(absolute(url).href),
  show: ({ text, url }) => copy(url ? text.replace("@URL@", () => exportUrl(url).href) : text, true),
  embed: ({ text, url }) => copy(text.replace("@URL@", () => absolute(url).href.replaceAll("&", "&amp;")), true),
  async download({ url }, link) {
    if (!(await askAboutCounts())) return;
    const response = await request(exportUrl(url ?? link.href));
    const name = response.headers.get("Content-Disposition").split("filename=")[1];
    save(await response.blob(), name ?? response.url.split("/").pop());
  },
  async image({ url, name, format, width, scale, chunk }) {
    if (!(await askAboutCounts())) return;
    const figure = await (await request(exportUrl(url))).json();
    const size = { width: +width, height: figure.layout.height, scale: +scale };
    save(imageBlob(await Plotly.toImage(figure, { format, ...size, imageDataOnly: true }), chunk), `${name}.${format}`);
  },
};

const closeMenus = (except) => document.querySelectorAll(".menu[open]").forEach((menu) => menu !== except && (menu.open = false));

document.addEventListener("click", async (event) => {
  const element = event.target.closest("[data-action]");
  closeMenus(element ? null : event.target.closest(".menu"));
  if (!element) return;
  event.preventDefault();
  try {
    // A result's buttons describe it, so one that is being replaced is waited for.
    if (element.closest("#live")) await whenSettled();
    if (element.isConnected) await actions[element.dataset.action](element.dataset, element);
  } catch (error) {
    toast(error.message);
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
