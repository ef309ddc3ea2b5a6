// The browser keeps the file, and sends it again whenever a guess is corrected.
const upload = { file: null, query: null, replacing: null, preview: null, shown: false };
const HEADERS = { "X-EpiHorizon": "1" };

async function send(path, signal, pauses) {
  const title = document.getElementById("upload-title")?.value;
  if (title && upload.shown) upload.query.set("title", title);
  if (upload.shown) ["names", "units"].forEach(chooseTyped);
  document.body.classList.add("sending");
  try {
    const response = await request(`${path}?${upload.query}`, { method: "POST", body: upload.file, headers: HEADERS, signal }, pauses);
    return await response.json();
  } finally {
    if (!signal?.aborted) document.body.classList.remove("sending");
  }
}

function showMessage(message, className, ...buttons) {
  setProps("reading", { children: component("P", { children: [`${message} `, ...buttons], className, role: "alert" }) });
}

// Only the latest preview is wanted.
async function preview() {
  upload.preview?.abort();
  upload.preview = new AbortController();
  const { signal } = upload.preview;
  try {
    setProps("reading", { children: await send("uploads/preview", signal, RESEND_AFTER) });
    upload.shown = true;
  } catch (error) {
    const again = component("Button", { children: "Try again", className: "button", "data-action": "preview" });
    if (!signal.aborted) showMessage(error.message, "problem", again);
  }
}

// Empty text asks for a guess again, even where an earlier upload's choice would apply.
function choose(name, texts) {
  upload.query = withSetting(upload.query, name, texts.length ? texts : [""]);
}

function chooseTyped(name) {
  const typed = [...document.querySelectorAll(`[data-choice=${name}]`)].map((box) => [box.dataset.signal, box.querySelector("input").value.trim()]);
  if (typed.length) choose(name, typed.filter(([, text]) => text).map((pair) => pair.join("=")));
}

// On a phone, or after Replace far down the page, the reading would be out of sight.
function bringIntoView() {
  const reading = document.getElementById("reading");
  const top = reading?.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight / 2) reading.scrollIntoView({ behavior: "smooth" });
}

function take(file, replacing) {
  const limit = document.getElementById("drop")?.dataset.limit;
  if (!file || !limit) return;
  if (file.size > limit) return showMessage(`The file is larger than ${limit >> 20} MB. Remove columns that are not needed.`, "problem");
  const query = new URLSearchParams(replacing ? { replacing } : { title: file.name.replace(/\.\w+(\.gz)?$/, "") });
  Object.assign(upload, { file, query, shown: false });
  showMessage(`Reading ${file.name}…`, "card");
  preview().then(() => setTimeout(bringIntoView, 100));
}

function correctReading() {
  const [name, texts] = changedControl();
  if (!name) return;
  // A column that is picked takes the place of a guessed one, and joins those picked before.
  const shown = JSON.parse(document.getElementById("choices").dataset.columns)[name] ?? [];
  const picked = upload.query.get(name) ? [] : texts.filter((text) => !shown.includes(text));
  choose(name, picked.length ? picked : texts);
  preview();
}
offerToDash({ correctReading });

defineActions({
  preview,
  choose({ id }) {
    upload.replacing = id;
    document.getElementById("file").click();
  },
  answer({ choices }) {
    Object.entries(JSON.parse(choices)).forEach(([name, texts]) => choose(name, texts));
    return preview();
  },
  async accept({ opens, place }) {
    // While a request is under way, what is on the page may not be what would be stored.
    if (document.body.classList.contains("sending")) return;
    const { id } = await send("uploads");
    go(`${opens}?${new URLSearchParams(place ? { data: id, location: place } : { data: id })}`);
  },
  cancel() {
    upload.preview?.abort();
    setProps("reading", { children: null });
  },
  async remove({ id, title }) {
    if (!confirm(`Delete “${title}”? Its links and embeds will stop working.`)) return;
    await request(`uploads?id=${id}`, { method: "DELETE", headers: HEADERS });
    forgetData(id);
  },
});

document.getElementById("file").addEventListener("change", ({ target }) => {
  take(target.files[0], upload.replacing);
  target.value = upload.replacing = null;
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!document.getElementById("drop")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files[0]);
  });
}
