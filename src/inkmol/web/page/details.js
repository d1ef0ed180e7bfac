// The form for an item's label, caption and properties, and for the values of an enumerated compound.

import { editDetails, editSubstituent, hasPendingCommands } from "./corrections.js";
import { createHtml, getElement } from "./dom.js";
import { getRevision } from "./store.js";

const MIN_SURE_CONFIDENCE = 0.9;

const form = getElement("details");
const [labelInput, captionInput, propertyRows] = ["compound-label", "caption", "properties"].map(getElement);
let renderedItemId, renderedRevision;

function createPropertyRow([name, value] = ["", ""]) {
  const nameInput = createHtml("input", { value: name, placeholder: "Add a property", "aria-label": "Property name" });
  const valueInput = createHtml("input", { value, placeholder: "Value", "aria-label": name ? `Value of ${name}` : "Property value" });
  return createHtml("li", {}, nameInput, valueInput);
}

function createSubstituentField({ variable, text, cxsmiles }) {
  const change = (event) => {
    event.stopPropagation();
    editSubstituent(variable, event.target.value.trim(), renderedItemId);
  };
  return createHtml("label", {}, `${variable} =`, createHtml("input", { value: text || cxsmiles, placeholder: "OMe, or *OC", change }));
}

/** Omits rows without a value. A missing or repeated name is completed, so that no value is lost. */
function readProperties() {
  const properties = new Map();
  for (const row of propertyRows.children) {
    const [name, value] = [...row.children].map((input) => input.value.trim());
    let uniqueName = name || "property";
    for (let number = 2; properties.has(uniqueName); number++) uniqueName = `${name || "property"} ${number}`;
    if (value) properties.set(uniqueName, value);
  }
  return Object.fromEntries(properties);
}

/** `item` is the displayed item, or undefined in another view. A form that is being filled in is not overwritten. */
export function renderDetails(item) {
  const hasFocus = form.contains(document.activeElement);
  if (item?.id === renderedItemId && (hasFocus || hasPendingCommands())) return;
  if (hasFocus) document.activeElement.blur(); // commits the text to the item that was displayed
  renderedItemId = item?.id;
  if (!item || getRevision(item) === renderedRevision) return;
  const { record, enumeration } = (renderedRevision = getRevision(item));
  labelInput.value = record.label;
  labelInput.classList.toggle("doubtful", (record.label_confidence ?? 1) < MIN_SURE_CONFIDENCE);
  captionInput.value = record.caption ?? "";
  propertyRows.replaceChildren(...Object.entries(record.properties ?? {}).map(createPropertyRow), createPropertyRow());
  const { substituents = [], undefined_variables = [] } = enumeration ?? {};
  const values = [...substituents, ...undefined_variables.map((variable) => ({ variable }))];
  getElement("substituents").replaceChildren(...values.map(createSubstituentField));
}

form.onchange = () => {
  renderedRevision = undefined; // if the edit fails, the stored text is displayed again
  editDetails({ label: labelInput.value, caption: captionInput.value, properties: readProperties() }, renderedItemId);
};
form.oninput = ({ target }) => propertyRows.lastChild.contains(target) && propertyRows.append(createPropertyRow());
form.addEventListener("keydown", ({ key, target }) => key === "Enter" && target !== captionInput && target.blur());
addEventListener("beforeunload", (event) => {
  if (form.contains(document.activeElement)) document.activeElement.blur();
  if (hasPendingCommands()) event.preventDefault();
});
