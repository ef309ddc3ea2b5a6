// Every use of Dash's and Plotly's private parts. Check it before allowing a new minor version of either.
const NUMBER_BOX = "#controls .dash-range-slider-input";
const SLIDER = "#controls .dash-slider-container";
const SEARCH_BOX = ".dash-dropdown-content input[type=search]";
const PLOT = ".js-plotly-plot";

const offerToDash = (functions) => Object.assign(((window.dash_clientside ??= {}).epihorizon ??= {}), functions);
const setProps = (id, props) => window.dash_clientside.set_props(id, props);
const component = (type, props) => ({ namespace: "dash_html_components", type, props });
const idOf = (element) => JSON.parse(element.closest('[id*="role"]').id);
const pixelsFromTop = ({ y, yaxis }) => yaxis._offset + yaxis.d2p(y);

// The control that Dash says was just used. Controls that share a name add up to one setting, with these `values`.
function usedControl() {
  const { inputs_list, triggered } = window.dash_clientside.callback_context;
  if (triggered.length !== 1 || triggered[0].prop_id === ".") return {};
  const written = triggered[0].prop_id.replace(/\.value$/, "");
  const id = JSON.parse(written);
  const values = inputs_list[0].filter((input) => input.id.name === id.name).flatMap(({ value }) => value ?? []);
  return { id, element: document.getElementById(written), value: triggered[0].value, values };
}

// Enter would take the first match, which for "Kansas" is Arkansas. The name that was typed, or begun, comes first.
function pickTypedName(event) {
  if (event.key !== "Enter" || !event.target.matches(SEARCH_BOX)) return;
  const typed = event.target.value.trim().toLowerCase();
  const options = [...document.querySelectorAll(".dash-dropdown-content .dash-options-list-option")];
  const nameOf = (option) => option.textContent.toLowerCase();
  const best = options.find((option) => nameOf(option) === typed) ?? options.find((option) => nameOf(option).startsWith(typed));
  if (!best || best === options[0]) return;
  event.stopPropagation();
  best.click();
}
document.addEventListener("keyup", pickTypedName, true);

// Dash's controls leave some of their parts unnamed or misdescribed for screen readers. This mends them as they appear.
function describeControls() {
  for (const field of document.querySelectorAll(".field")) {
    const label = field.querySelector(":scope > label")?.firstChild.textContent;
    for (const part of field.querySelectorAll(".dash-dropdown-focus-target")) {
      part.removeAttribute("aria-hidden");
      part.ariaHasPopup = "listbox";
      part.ariaLabel = `${label}: ${field.querySelector(".dash-dropdown-value").textContent}`;
    }
    for (const part of field.querySelectorAll(".dash-range-slider-input, .segments")) part.ariaLabel = label;
    field.querySelectorAll("[role=slider]").forEach((thumb, index, thumbs) => {
      thumb.ariaLabel = thumbs.length > 1 ? `${label}, ${index ? "highest" : "lowest"}` : label;
    });
  }
  // Radio buttons and tick boxes are native inputs, which speak for themselves.
  for (const list of document.querySelectorAll(".dash-checklist, .dash-radioitems")) {
    list.role = "group";
    for (const option of list.querySelectorAll("label")) option.role = option.ariaSelected = null;
  }
  for (const table of document.querySelectorAll(".scroll")) table.tabIndex = 0;
}

const isOutsideResults = ({ target }) => !target.parentElement?.closest("#live");
new MutationObserver((changes) => changes.some(isOutsideResults) && describeControls()).observe(document.getElementById("react-entry-point"), {
  childList: true,
  characterData: true,
  subtree: true,
  attributeFilter: ["class"],
});
