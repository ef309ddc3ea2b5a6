// The browser keeps the file, and sends it again whenever a guess is corrected.
const upload = { file: null, query: null, replacing: null, turn: 0 };
const HEADERS = { "X-EpiHorizon": "1" };

async function send(path) {
  const title = document.getElementById("upload-title")?.value;
  if (title && upload.turn) upload.query.set("title", title);
  document.body.classList.add("sending");
  try {
    return await (await request(`${path}?${upload.query}`, { method: "POST", body: upload.file, headers: HEADERS })).json();
  } finally {
    document.body.classList.remove("sending");
  }
}

function showMessage(message, className) {
  const props = { children: message, className, role: "alert" };
  setProps("reading", { children: { namespace: "dash_html_components", type: "P", props } });
}

async function preview() {
  const sent = send("uploads/preview");
  const turn = ++upload.turn;
  try {
    const children = await sent;
    if (turn === upload.turn) setProps("reading", { children });
  } catch (error) {
    showMessage(error.message, "problem");
  }
}

function take(file, replacing) {
  const limit = document.getElementById("drop")?.dataset.limit;
  if (!file || !limit) return;
  if (file.size > limit) return showMessage(`The file is larger than ${limit >> 20} MB. Remove columns that are not needed.`, "problem");
  const query = new URLSearchParams(replacing ? { replacing } : { title: file.name.replace(/\.\w+$/, "") });
  Object.assign(upload, { file, query, turn: 0 });
  showMessage(`Reading ${file.name}…`, "card");
  preview();
}

epihorizon.correctReading = () => {
  const [name, texts] = changedControl();
  if (!name) return;
  // Empty text asks for a guess again, even where an earlier upload's choice would apply.
  upload.query = withSetting(upload.query, name, texts.length ? texts : [name === "cumulative" ? "no" : ""]);
  preview();
};

Object.assign(actions, {
  choose({ id }) {
    upload.replacing = id;
    document.getElementById("file").click();
  },
  accept: async () => go(`rolling?data=${(await send("uploads")).id}`),
  async remove({ id, title }) {
    if (!confirm(`Delete “${title}”? Its links and embeds will stop working.`)) return;
    await request(`uploads?id=${id}`, { method: "DELETE", headers: HEADERS });
    if (selection.getAll("data").includes(id)) selection = new URLSearchParams();
    follow();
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
