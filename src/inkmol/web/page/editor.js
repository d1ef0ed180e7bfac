// The editor: two SVG panes, for the source image and for the drawing, which handle the same pointer events.
// A locator is a function that finds a shape in an overlay by its position, because every edit changes the indices.

import { editItem, hasPendingCommands, waitForCommands } from "./corrections.js";
import { createHtml, createSvg, getElement, getPointerPosition, showToast, trackDrag } from "./dom.js";
import { capitaliseText } from "./format.js";
import { createDrawing, createHighlight, createHighlights, findAtom, findBond, findShape, getCentre, isAtom } from "./overlay.js";
import { getRecord, getRevision, getView, items } from "./store.js";
import { zoomView } from "./zoom.js";

const BOND_SHORTCUTS = { 1: "single", 2: "double", 3: "triple", w: "wedge", h: "hash", v: "wavy" };
const OTHER_BOND_KINDS = ["bold", "dashed", "crossed", "aromatic", "dative"];
const HINT = "Click an atom or a bond to change it. Drag from an atom to add a bond; double-click to add an atom.";
const COMPOUND_HINT = "This compound is made of its scaffold and the values below. Correct either, and it follows.";
const NO_DRAWING_HINT = "This structure has no drawing to correct: it is from ChemDraw, or from a model that gives none.";
const STEREO_BOND_KINDS = ["wedge", "hash"];
const MAX_BOND_LENGTH_PX = 70; // on the screen

const panes = [getElement("source-pane"), getElement("drawing-pane")];
const highlightLayers = panes.map(() => createSvg("g"));
const pointerLayers = panes.map(() => createSvg("g"));
const labelInput = getElement("label");
const bondTools = getElement("bond-tools");

let renderedRevision, renderedItemId;
let overlay; // of the rendered revision, if it has a drawing
let selectionLocator;
let pendingLabelLocator; // of the atom whose label is being typed
let expectedAtom; // stands for the selected atom until the server has added or moved it
let hasStrayKeys = false; // whether text was typed with no atom selected

const getSelectedShape = () => overlay && (selectionLocator?.(overlay) ?? expectedAtom);
const fillLayers = (layers, createElements) => layers.forEach((layer) => layer.replaceChildren(...createElements()));
const createLocator = (shape) => (latest) => (isAtom(shape) ? findAtom : findBond)(latest, getCentre(shape));

/** Without a `locator`, clears the selection. */
function setSelection(locator) {
  labelInput.blur();
  [selectionLocator, expectedAtom, hasStrayKeys] = [locator, undefined, false];
  renderSelection();
}

/** Selects the atom that the queued edit puts at `position`, so that its label can be typed at once. */
async function selectExpectedAtom(position) {
  setSelection((latest) => findAtom(latest, position));
  const atom = (expectedAtom = { ...position, point: -1, letters: [] });
  renderSelection();
  await waitForCommands();
  if (expectedAtom === atom) expectedAtom = undefined;
  renderSelection();
}

function renderSelection() {
  const shape = getSelectedShape();
  fillLayers(highlightLayers, () => (overlay ? createHighlights(overlay, shape) : []));
  getElement("hint").textContent = overlay ? HINT : renderedRevision.enumeration ? COMPOUND_HINT : NO_DRAWING_HINT;
  getElement("hint").hidden = Boolean(shape);
  getElement("remove").hidden = !shape;
  getElement("atom-tools").hidden = !shape || !isAtom(shape);
  bondTools.hidden = !shape || isAtom(shape);
  if (document.activeElement !== labelInput) labelInput.value = shape?.letters?.length ? shape.text : "";
  for (const button of bondTools.querySelectorAll("button")) button.ariaPressed = button.value === shape?.kind;
  bondTools.querySelector("select").value = OTHER_BOND_KINDS.includes(shape?.kind) ? shape.kind : "";
}

/** `item` is the displayed item, or undefined while a page is displayed. */
export function renderEditor(item) {
  if (item?.id !== renderedItemId) commitPendingLabel();
  const revision = item && getRevision(item);
  if (!revision || revision === renderedRevision) return;
  if (renderedItemId !== item.id || renderedRevision.view !== revision.view) {
    selectionLocator = pendingLabelLocator = expectedAtom = undefined;
    hasStrayKeys = false;
    zoomView(getElement("review"), 0);
  }
  [renderedRevision, renderedItemId, overlay] = [revision, item.id, revision.sketch];
  const { picture, width, height } = getView(item);
  const createImage = (href) => createSvg("image", { href, class: "line-art", width, height });
  const contents = [createImage(picture), overlay ? createDrawing(overlay) : createImage(revision.depiction ?? false)];
  // A typed label that is longer than the printed one can extend beyond the image.
  const outlyingXs = (overlay?.atoms ?? []).flatMap(({ letters }) => letters.map(({ x }) => x)).filter((x) => x < 0 || x > width);
  const left = Math.min(0, ...outlyingXs.map((x) => x - overlay.letter_size));
  const right = Math.max(width, ...outlyingXs.map((x) => x + overlay.letter_size));
  panes.forEach((pane, index) => {
    pane.setAttribute("viewBox", `${left} 0 ${right - left} ${height}`);
    pane.style.maxWidth = overlay?.bonds.length ? `calc(${((right - left) * MAX_BOND_LENGTH_PX) / overlay.unit}px * var(--zoom))` : "";
    pane.replaceChildren(contents[index], highlightLayers[index], pointerLayers[index]);
  });
  fillLayers(pointerLayers, () => []);
  renderSelection();
}

/** Queues the edit `buildEdit(shape, overlay)`, provided that `locator` still finds a shape by then. */
const editShape = (locator, buildEdit) =>
  editItem((latest) => locator?.(latest) && buildEdit(locator(latest), latest), renderedItemId);

async function setBondKind(kind) {
  const id = renderedItemId;
  let previousSmiles;
  editShape(selectionLocator, (bond, { bonds }) => {
    previousSmiles = getRecord(items.get(id)).smiles;
    return { action: "bond", bond_index: bonds.indexOf(bond), kind };
  });
  const smiles = (await waitForCommands()) && items.has(id) && getRecord(items.get(id)).smiles;
  if (STEREO_BOND_KINDS.includes(kind) && smiles && (smiles === previousSmiles || !smiles.includes("@"))) {
    showToast(`This ${kind} adds no stereochemistry: its narrow end must be at a stereocentre`, { isLong: true });
  }
}

async function setLabel(locator, text) {
  const id = renderedItemId;
  editShape(locator, ({ point }) => ({ action: "label", point_index: point, text }));
  const atom = (await waitForCommands()) && items.has(id) && locator(getRevision(items.get(id)).sketch);
  if (atom?.is_ignored && atom.letters.length) {
    showToast(`${atom.text} has no bond and is no known counter-ion, so it is left out as a caption`, { isError: true });
  }
}

/** Applies the typed text. This happens on blur and on navigation, as well as on Enter. */
function commitPendingLabel() {
  if (pendingLabelLocator) setLabel(pendingLabelLocator, labelInput.value);
  pendingLabelLocator = undefined;
}

function removeSelection() {
  editShape(selectionLocator, (shape, { bonds }) =>
    isAtom(shape)
      ? { action: "remove-atom", point_index: shape.point }
      : { action: "remove-bond", bond_index: bonds.indexOf(shape) },
  );
  setSelection();
}

function startAtomDrag(pane, downEvent, atom) {
  const action = downEvent.shiftKey ? "move" : "add-bond";
  const drawRubberBand = (position) => {
    const target = findAtom(overlay, position);
    const { x, y } = target ?? position;
    fillLayers(pointerLayers, () => [
      createSvg("line", { class: "rubber-band", x1: atom.x, y1: atom.y, x2: x, y2: y }),
      ...(target ? [createHighlight(overlay, target, "hover")] : []),
    ]);
  };
  trackDrag(pane, downEvent, drawRubberBand, (end) => {
    fillLayers(pointerLayers, () => []);
    if (!end) return;
    editShape(createLocator(atom), (source, latest) => {
      const target = findAtom(latest, end);
      if (target === source && action === "add-bond") return;
      return { action, point_index: source.point, target: target && target !== source ? target.point : end };
    });
    selectExpectedAtom(end);
  });
}

for (const pane of panes) {
  pane.onpointerdown = (event) => {
    if (event.button || !overlay) return;
    const shape = findShape(overlay, getPointerPosition(pane, event));
    setSelection(shape && createLocator(shape));
    if (shape && isAtom(shape)) startAtomDrag(pane, event, shape);
  };
  pane.onpointermove = pane.onpointerleave = (event) => {
    if (event.buttons || !overlay) return;
    const shape = event.type === "pointermove" && findShape(overlay, getPointerPosition(pane, event));
    fillLayers(pointerLayers, () => (shape ? [createHighlight(overlay, shape, "hover")] : []));
    pane.style.cursor = shape ? "pointer" : "";
  };
  pane.ondblclick = (event) => {
    if (!overlay) return;
    const position = getPointerPosition(pane, event);
    if (findAtom(overlay, position)) return labelInput.select();
    editItem(() => ({ action: "add-atom", position }));
    selectExpectedAtom(position);
  };
}

labelInput.oninput = () => (pendingLabelLocator = selectionLocator);
labelInput.onblur = commitPendingLabel;
addEventListener("beforeunload", (event) => (pendingLabelLocator || hasPendingCommands()) && event.preventDefault());
labelInput.onkeydown = ({ key }) => {
  if (key !== "Escape") return;
  pendingLabelLocator = undefined;
  setSelection();
};
getElement("atom-tools").onsubmit = (event) => {
  event.preventDefault();
  setSelection();
};
for (const button of document.querySelectorAll("[data-text]")) {
  button.onclick = () => setLabel(selectionLocator, button.dataset.text);
}
getElement("remove").onclick = removeSelection;
for (const [key, kind] of Object.entries(BOND_SHORTCUTS)) {
  bondTools.append(createHtml("button", { value: kind, title: key, click: () => setBondKind(kind) }, capitaliseText(kind)));
}
const bondOptions = ["", ...OTHER_BOND_KINDS].map((kind) => new Option(capitaliseText(kind) || "Other…", kind));
const handleBondOption = ({ target }) => target.value && setBondKind(target.value);
bondTools.append(createHtml("select", { "aria-label": "Other kinds of bond", change: handleBondOption }, ...bondOptions));

/** Moves the selection by `offset`, through the uncertain shapes first and from left to right. */
function stepSelection(offset) {
  const shapes = [...overlay.atoms, ...overlay.bonds];
  shapes.sort((a, b) => b.is_doubtful - a.is_doubtful || getCentre(a).x - getCentre(b).x);
  const index = shapes.indexOf(getSelectedShape());
  if (shapes.length) {
    setSelection(createLocator(shapes.at(index < 0 && offset < 0 ? -1 : (index + offset) % shapes.length)));
  }
}

/** Enter after typed text, or with a selection whose edit failed, was meant for a label, so it must not confirm. */
function handleUnselectedKey(key) {
  hasStrayKeys ||= /^\p{L}$/u.test(key);
  if (key !== "Enter" || !(hasStrayKeys || selectionLocator)) return false;
  setSelection();
  showToast("Nothing was changed: click an atom before you type its label");
  return true;
}

/** Returns whether the editor handled `key`. */
export function handleEditorKey(key) {
  const shape = getSelectedShape();
  if (overlay && (key === "ArrowLeft" || key === "ArrowRight")) stepSelection(key === "ArrowLeft" ? -1 : 1);
  else if (!shape) return handleUnselectedKey(key);
  else if (key === "Escape") setSelection();
  else if (key === "Backspace" && shape.letters?.length) labelInput.select();
  else if (key === "Delete" || key === "Backspace") removeSelection();
  else if (key === "Enter") isAtom(shape) ? labelInput.select() : setSelection();
  else if (!isAtom(shape) && key in BOND_SHORTCUTS) setBondKind(BOND_SHORTCUTS[key]);
  else if (isAtom(shape) && /^\S$/.test(key)) {
    labelInput.focus();
    [labelInput.value, pendingLabelLocator] = [key, selectionLocator];
  } else return false;
  return true;
}
