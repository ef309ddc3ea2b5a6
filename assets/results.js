// Asks for the results of the address, and shows each part as it arrives.
const PATIENCE = 250; // ms for which a newer request waits, so that a dragged slider keeps redrawing
const SLOW = 500; // ms before progress is shown
const SILENCE = 20000; // ms without a line, after which the connection counts as lost
const RETRY_AFTER = [1000, 2000, 5000, 10000];
const REFRESH_AFTER = 2000; // ms between requests, while the server downloads newer data
const NO_ANSWER = "The server did not answer. Trying again…";

let running = null; // the request under way
let nextRequest = null; // a timer
let nextRefresh = null;
let settle = () => {};
let settled = Promise.resolve(); // until the page shows the current address

const whenSettled = () => settled;
const live = () => document.getElementById("live");

function showWaiting() {
  if (!document.body.classList.contains("loading")) settled = new Promise((resolve) => (settle = resolve));
  document.body.classList.add("loading");
}

function showProgress(words, share) {
  const label = Object.assign(document.createElement("label"), { textContent: words, role: "status" });
  label.append(Object.assign(document.createElement("progress"), share ? { value: share } : {}));
  document.getElementById("progress").replaceChildren(...(words ? [label] : []));
}

function askForResults(failures = 0) {
  clearTimeout(nextRefresh);
  clearTimeout(nextRequest);
  nextRequest = null;
  if (!rules().live) return finish();
  showWaiting();
  const wait = running && !running.hasDrawn ? running.started + PATIENCE - performance.now() : 0;
  if (wait > 0) return void (nextRequest = setTimeout(askForResults, wait));
  running?.controller.abort();
  const asked = (running = { controller: new AbortController(), started: performance.now() });
  receive(asked).then(
    () => running === asked && ((running = null), nextRequest ? askForResults() : finish()),
    () => running === asked && ((running = null), retry(failures)),
  );
}

function finish() {
  showProgress("");
  if (isSwitching()) return;
  document.body.classList.remove("loading", "stale");
  settle();
  insistOnFrame();
}

function retry(failures) {
  clearTimeout(nextRequest);
  document.body.classList.add("stale");
  showProgress(NO_ANSWER);
  nextRequest = setTimeout(askForResults, RETRY_AFTER[failures] ?? RETRY_AFTER.at(-1), failures + 1);
}

function clearResults() {
  running?.controller.abort();
  running = null;
  live().replaceChildren();
  forgetRemovedPlots();
  setProps("body", { children: null });
}

async function receive(asked) {
  const early = []; // figures that came before their place on the page
  for await (const line of lines(`results/${currentPath()}?${currentQuery()}`, asked.controller)) {
    if (line.done) return;
    if (line.again) {
      clearTimeout(nextRefresh);
      nextRefresh = setTimeout(askForResults, REFRESH_AFTER);
      continue;
    }
    if ("progress" in line) {
      if (!asked.hasDrawn) document.body.classList.add("stale");
      const percent = line.progress ? ` ${Math.round(100 * line.progress)}%` : "";
      if (performance.now() - asked.started > SLOW) showProgress(`Working…${percent}`, line.progress);
      continue;
    }
    if (line.html) showHtml(line.html);
    for (const figure of line.html ? early.splice(0) : [line]) (await draw(figure)) || early.push(figure);
    asked.hasDrawn = true;
    document.body.classList.remove("stale");
    // The browser paints now, and a newer request may take over.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)) && setTimeout(resolve, 50));
    if (nextRequest && running === asked && (line.html || !isDragging())) askForResults();
    asked.controller.signal.throwIfAborted();
  }
  throw new Error("The results broke off.");
}

async function* lines(url, controller) {
  const unlessSilent = (promise) => {
    const timer = setTimeout(() => controller.abort(), SILENCE);
    return promise.finally(() => clearTimeout(timer));
  };
  const response = await unlessSilent(request(url, { signal: controller.signal, headers: { "X-Drawn": drawnDigests() } }));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await unlessSilent(reader.read())).done; ) {
    const parts = (rest + chunk.value).split("\n");
    rest = parts.pop();
    for (const part of parts) yield JSON.parse(part);
  }
}

function showHtml(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  morph(live(), template.content);
  forgetRemovedPlots();
  restoreCounts();
}

// Makes an element's children like the model's. Those that stay keep their focus, scroll position and plots.
function morph(element, model) {
  let old = element.firstChild;
  for (const wanted of [...model.childNodes]) {
    const named = wanted.id && [...element.children].find(({ id }) => id === wanted.id);
    const match = wanted.id ? named : !old?.id && old;
    if (match?.nodeName !== wanted.nodeName) {
      element.insertBefore(wanted, old);
      continue;
    }
    while (old !== match) old = removeAndAdvance(old);
    old = old.nextSibling;
    update(match, wanted);
  }
  while (old) old = removeAndAdvance(old);
}

function removeAndAdvance(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function update(node, model) {
  if (node.isEqualNode(model)) return;
  if (!node.attributes) return void (node.nodeValue = model.nodeValue);
  // Plotly owns a plot's classes and children, and the analyst whether a menu is open.
  const isPlot = node.classList.contains("plot");
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    if (name === (isPlot ? "class" : "open") || node.getAttribute(name) === model.getAttribute(name)) continue;
    model.hasAttribute(name) ? node.setAttribute(name, model.getAttribute(name)) : node.removeAttribute(name);
  }
  if (!isPlot) morph(node, model);
}
