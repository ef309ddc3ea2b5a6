// From the controls to the address.
// An emptied control stands for its setting's default, unless its field says otherwise.
function textsOf(control, values) {
  const texts = [...new Set(values)].map(String).filter(Boolean);
  return texts.length ? texts : [control?.closest(".field").dataset.emptied].filter(Boolean);
}

// A slider with no number box shows its range beside its label.
function sliderTexts(element, values) {
  const ends = [...new Set(values)].filter(Number.isFinite);
  const readout = element.closest(".field").querySelector("output");
  if (readout) readout.firstChild.nodeValue = ends.join("–");
  return ends.length ? [ends.join("-")] : [];
}

// The setting whose control was just used, as [name, texts].
function changedControl() {
  const { id, element, value, values } = usedControl();
  if (!id) return [];
  if (element?.matches(SLIDER)) return [id.name, sliderTexts(element, values)];
  if (element?.matches("input")) return [id.name, textsOf(element, [values.join("").trim()])];
  const most = element?.closest("[data-most]")?.dataset.most;
  if (Array.isArray(value) && value.length > most) {
    toast(`At most ${most} more places can be drawn.`);
    setProps(id, { value: value.slice(0, most) });
    return [];
  }
  return [id.name, textsOf(element, values)];
}

function controlChanged() {
  const [name, texts] = changedControl();
  if (name) changeSetting(name, texts);
}
offerToDash({ controlChanged });

// Dash reports a slider only when it is let go, so its thumbs are watched. A whole drag is one step in the history.
const thumbWatcher = new MutationObserver(([{ target }]) => {
  const thumbs = target.closest(SLIDER).querySelectorAll("[role=slider]");
  changeSetting(idOf(target).name, sliderTexts(target, [...thumbs].map((thumb) => +thumb.ariaValueNow)));
});

function watchSlider({ type, target }) {
  const slider = target.closest(SLIDER);
  thumbWatcher.disconnect();
  if (!slider || target.matches("input")) return;
  thumbWatcher.observe(slider, { subtree: true, attributeFilter: ["aria-valuenow"] });
  if (type === "pointerdown") beginDrag();
}

for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, watchSlider, true);
for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, endDrag);
addEventListener("popstate", () => thumbWatcher.disconnect());

// Typed text applies at once on leaving its box, so that a click on Report already has it.
document.addEventListener("change", ({ target }) => {
  if (target.matches("#controls input[type=text]")) changeSetting(idOf(target).name, textsOf(target, [target.value.trim()]));
  if (target.matches(NUMBER_BOX)) changeSetting(idOf(target).name, target.value ? [String(Math.round(target.value))] : []);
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
  if (/^\S$/.test(key) && !ctrlKey && !metaKey) document.querySelector(SEARCH_BOX)?.focus();
});
