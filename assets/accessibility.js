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
