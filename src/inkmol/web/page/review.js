// The view of one review item: its status, commands, text formats and alternatives.

import * as api from "./api.js";
import * as corrections from "./corrections.js";
import { cacheElements, copyText, createHtml, getElement, reconcileChildren } from "./dom.js";
import { capitaliseText, createStatusChip, formatEntry, formatItemName, formatLabel, formatStatus } from "./format.js";
import { getRedoEntry, getUndoEntry } from "./history.js";
import { getRoute, navigateTo } from "./router.js";
import { getCompounds, getRevision, getView, hasSubstituents, isConfirmed, isRetained, items, pages } from "./store.js";

const FORMAT_NAMES = { cxsmiles: "SMILES", smiles: "Plain SMILES", inchi: "InChI", molfile: "Molfile" };
const ALTERNATIVES_DEBOUNCE_MS = 250;

const copyButtons = document.querySelectorAll("[data-copy]");
const alternativesCache = new Map(); // by item and view: the revisions, or null while the request is in flight
let debounceTimer;

const getCacheKey = (item) => `${item.id} ${getRevision(item).view}`;
const getFieldText = (revision, field) => revision[field] ?? revision.record[field];

export function renderReview(item) {
  const revision = getRevision(item);
  const { record, depiction } = revision;
  const [statusClass, statusText] = formatStatus(item);
  Object.assign(getElement("status"), { className: `chip ${statusClass}`, textContent: statusText });
  getElement("title").textContent = formatItemName(item);
  getElement("message").textContent = record.message && `${capitaliseText(record.message)}.`;
  getElement("show-page").onclick = () => navigateTo(pages.get(item.pageId), item.scaffoldId ?? item.id);
  const scaffold = items.get(item.scaffoldId);
  Object.assign(getElement("show-scaffold"), { hidden: !scaffold || !isRetained(scaffold), onclick: () => navigateTo(scaffold) });
  getElement("rotate").disabled = !revision.sketch;
  for (const [id, entry] of Object.entries({ undo: getUndoEntry(), redo: getRedoEntry() })) {
    Object.assign(getElement(id), { disabled: !entry, title: entry ? capitaliseText(`${id} ${formatEntry(entry)}`) : "" });
  }
  getElement("confirm").disabled = !record.smiles || isConfirmed(item);
  getElement("smiles").textContent = record.cxsmiles;
  getElement("copy-plain").hidden = record.smiles === record.cxsmiles;
  getElement("inchi").textContent = record.inchi;
  const weight = record.mol_weight ? `, ${record.mol_weight} g/mol` : "";
  getElement("formula").textContent = record.formula && `Of ${record.formula}${weight}, laid out as drawn`;
  for (const button of copyButtons) button.disabled = !getFieldText(revision, button.dataset.copy);
  getElement("depiction").hidden = !depiction;
  if (depiction) getElement("depiction").src = depiction;
  const compounds = getCompounds(item).filter(isRetained);
  getElement("title").classList.toggle("scaffold", compounds.some(hasSubstituents));
  getElement("compounds-section").hidden = !compounds.length;
  reconcileChildren(getElement("compounds"), compounds.map(getCompoundButton));
  renderAlternatives(item);
}

const getCompoundButton = cacheElements((item) => {
  const { depiction, record } = getRevision(item);
  const image = depiction && createHtml("img", { src: depiction, alt: "", class: "line-art", loading: "lazy" });
  const properties = Object.entries(record.properties ?? {}).map((property) => property.join(": ")).join(", ");
  const caption = createHtml("span", {}, createHtml("b", {}, `${formatLabel(item)} `), createStatusChip(item));
  return createHtml("button", { title: record.cxsmiles, click: () => navigateTo(item) }, image, caption, createHtml("small", {}, properties));
});

const getAlternativeButton = cacheElements((revision) => {
  const { cxsmiles, formula } = revision.record;
  const image = createHtml("img", { src: revision.depiction, alt: cxsmiles, class: "line-art" });
  // By the second click of a double click, another alternative can be under the pointer.
  const attributes = { title: cxsmiles, click: (event) => event.detail > 1 || corrections.acceptAlternative(revision) };
  return createHtml("button", attributes, image, createHtml("small", {}, formula));
});

function renderAlternatives(item) {
  const { cxsmiles } = getRevision(item).record;
  const alternatives = (alternativesCache.get(getCacheKey(item)) ?? []).filter(({ record }) => record.cxsmiles !== cxsmiles);
  getElement("alternatives-section").hidden = !alternatives.length;
  reconcileChildren(getElement("alternatives"), alternatives.map(getAlternativeButton));
  clearTimeout(debounceTimer);
  // The image of an enumerated compound shows only its scaffold.
  if (!item.scaffoldId && !alternativesCache.has(getCacheKey(item))) {
    debounceTimer = setTimeout(loadAlternatives, ALTERNATIVES_DEBOUNCE_MS, item);
  }
}

async function loadAlternatives(item) {
  alternativesCache.set(getCacheKey(item), null);
  try {
    alternativesCache.set(getCacheKey(item), await api.fetchAlternatives(getView(item).picture, getRevision(item)));
  } catch {
    alternativesCache.delete(getCacheKey(item)); // the user did not ask for them, so the failure is not reported
    return;
  }
  if (getRoute().item?.id === item.id) renderAlternatives(getRoute().item);
}

export async function copyField(field) {
  const text = (await corrections.waitForCommands()) && getFieldText(getRevision(getRoute().item), field);
  if (text) copyText(text, FORMAT_NAMES[field]);
}

for (const button of copyButtons) button.onclick = () => copyField(button.dataset.copy);
getElement("undo").onclick = corrections.undoCommand;
getElement("redo").onclick = corrections.redoCommand;
getElement("rotate").onclick = corrections.rotateItem;
// The second click of a double click is ignored: it would apply to the next item, which the user has not seen.
getElement("confirm").onclick = (event) => event.detail > 1 || corrections.confirmItem();
getElement("discard").onclick = (event) => event.detail > 1 || corrections.discardItem();
