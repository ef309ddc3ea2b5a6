// What the buttons do: each names its action in data-action.
let toastTimer;
function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 2000 + 50 * message.length);
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server did not answer, or the file changed. Try again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function exportUrl(path) {
  const url = absolute(path);
  if (document.querySelector("#counts input:checked")) url.searchParams.set("counts", "yes");
  return url;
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

const actions = {
  skip: () => document.getElementById("results").focus(),
  copy: ({ url }) => copy(absolute(url).href),
  show: ({ text, url }) => copy(url ? text.replace("@", () => absolute(url).href.replaceAll("&", "&amp;")) : text, true),
  download: (_, link) => Object.assign(document.createElement("a"), { href: exportUrl(link.href), download: "" }).click(),
  async image({ url, name, format, width, scale }) {
    const figure = await (await request(exportUrl(url))).json();
    await Plotly.downloadImage(figure, { format, filename: name, width: +width, height: figure.layout.height, scale: +scale });
  },
};

const closeMenus = (except) => document.querySelectorAll(".menu[open]").forEach((menu) => menu !== except && (menu.open = false));

document.addEventListener("click", async (event) => {
  const element = event.target.closest("[data-action]");
  closeMenus(element ? null : event.target.closest(".menu"));
  if (!element) return;
  event.preventDefault();
  try {
    await actions[element.dataset.action](element.dataset, element);
  } catch (error) {
    toast(error.message);
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
