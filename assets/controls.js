// From the controls to the address.
const REBUILDING = ["period", "combine"]; // they change what other controls offer
const NUMBER_BOX = "#controls .dash-range-slider-input";

let draggedFrom = null; // the address at which a slider was taken hold of
let switching = null; // until the server has said which settings suit new data

function changeSetting(name, texts) {
  const query = withSetting(here.search, name, texts);
  if (query.getAll(name).join("\n") === here.searchParams.getAll(name).join("\n")) return;
  if (name !== "data") rules().resets[name]?.forEach((key) => query.delete(key));
  here = absolute(`${currentPath()}?${query}`);
  if (name === "data" || switching) switching = switchData();
  else if (draggedFrom) follow();
  else go(here, REBUILDING.includes(name));
}

// The server says which settings suit the new data. Any that is picked meanwhile is checked too.
async function switchData() {
  const asked = here;
  showWaiting();
  const kept = await request(`switch/${currentPath()}${asked.search}`).then(
    (response) => response.text(),
    () => asked.search.slice(1),
  );
  if (here === asked) go(`${currentPath()}?${kept}`, true);
}

const nameOf = (element) => JSON.parse(element.closest('[id*="role"]').id).name;
const typedTexts = (text) => [text.trim()].filter(Boolean);

// A slider with no number box shows its range beside its label.
function sliderTexts(element, values) {
  const ends = [...new Set(values)].filter(Number.isFinite);
  const readout = element.closest(".field").querySelector("output");
  if (readout) readout.firstChild.nodeValue = ends.join("–");
  return ends.length ? [ends.join("-")] : [];
}

// The setting whose control Dash says was just used, as [name, texts]. Controls that share a name add up to one setting.
function changedControl() {
  const { inputs_list, triggered } = window.dash_clientside.callback_context;
  if (triggered.length !== 1 || triggered[0].prop_id === ".") return [];
  const id = triggered[0].prop_id.replace(/\.value$/, "");
  const { name } = JSON.parse(id);
  const element = document.getElementById(id);
  const values = inputs_list[0].filter((input) => input.id.name === name).flatMap(({ value }) => value ?? []);
  if (element?.matches(".dash-slider-container")) return [name, sliderTexts(element, values)];
  if (element?.matches("input")) return [name, typedTexts(values.join(""))];
  const most = element?.closest("[data-most]")?.dataset.most;
  if (Array.isArray(triggered[0].value) && triggered[0].value.length > most) {
    toast(`At most ${most} more places can be drawn.`);
    setProps(JSON.parse(id), { value: triggered[0].value.slice(0, most) });
    return [];
  }
  return [name, [...new Set(values)].map(String).filter(Boolean)];
}

epihorizon.controlChanged = () => {
  const [name, texts] = changedControl();
  if (name) changeSetting(name, texts);
};

// Dash reports a slider only when it is let go, so its thumbs are watched. A whole drag is one step in the history.
const thumbWatcher = new MutationObserver(([{ target }]) => {
  const thumbs = target.closest(".dash-slider-container").querySelectorAll("[role=slider]");
  changeSetting(nameOf(target), sliderTexts(target, [...thumbs].map((thumb) => +thumb.ariaValueNow)));
});

function watchSlider({ type, target }) {
  const slider = target.closest("#controls .dash-slider-container");
  thumbWatcher.disconnect();
  if (!slider || target.matches("input")) return;
  thumbWatcher.observe(slider, { subtree: true, attributeFilter: ["aria-valuenow"] });
  if (type === "pointerdown") draggedFrom = here;
}

function endDrag() {
  if (draggedFrom && here.href !== location.href && !switching) history.pushState(null, "", here);
  draggedFrom = null;
}

for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, watchSlider, true);
for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, endDrag);
addEventListener("popstate", () => thumbWatcher.disconnect());

// Typed text applies at once on leaving its box, so that a click on Report already has it.
document.addEventListener("change", ({ target }) => {
  if (target.matches("#controls input[type=text]")) changeSetting(nameOf(target), typedTexts(target.value));
  if (target.matches(NUMBER_BOX)) changeSetting(nameOf(target), target.value ? [String(Math.round(target.value))] : []);
});

// Dash would move a number that is off its slider to the nearest end. The slider is made anew around it instead.
function keepTypedNumber(event) {
  const box = event.target;
  if (!box.matches(NUMBER_BOX) || (box.value && box.validity.valid)) return;
  if (box.value) event.stopPropagation(); // of an empty box Dash must hear, or it would not fill it again
  askForFrame();
}
document.addEventListener("focusout", keepTypedNumber, true);

document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  // A slider's number box hands its value over only when it loses the focus.
  if (key === "Enter" && target.matches(NUMBER_BOX)) {
    target.blur();
    target.focus();
  }
  // An open list puts the focus on its chosen item, where typing would do nothing.
  if (/^\S$/.test(key) && !ctrlKey && !metaKey) document.querySelector(".dash-dropdown-content input[type=search]")?.focus();
});
