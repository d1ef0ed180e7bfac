// The view of one page, with a box for each item. Dragging a new box reads a structure that was missed.

import * as api from "./api.js";
import { restoreItem } from "./corrections.js";
import { cacheElements, createSvg, getElement, getPointerPosition, populateElement, reconcileChildren, trackDrag } from "./dom.js";
import { capitaliseText, formatCount, formatLabel, formatPageName, formatStatus } from "./format.js";
import { getRoute, navigateTo } from "./router.js";
import * as store from "./store.js";
import { removeUpload } from "./uploads.js";

const pageSvg = getElement("page-svg");
const boxLayer = createSvg("g");
const rubberBand = createSvg("rect", { class: "rubber-band" });
let renderedPageId, renderedMarkedId;

const getBox = cacheElements((item) => {
  const page = store.pages.get(item.pageId);
  const { record } = store.getRevision(item);
  const [scaleX, scaleY] = page.scale;
  const margin = Math.max(page.width, page.height) / 300;
  const [statusClass, statusText] = item.isDiscarded ? ["discarded", "Discarded: click to bring it back"] : formatStatus(item);
  const position = { x: record.x * scaleX - margin, y: record.y * scaleY - margin };
  const size = { width: record.width * scaleX + 2 * margin, height: record.height * scaleY + 2 * margin };
  const tooltip = createSvg("title", {}, `${formatLabel(item)} · ${statusText}`);
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation(); // it would confirm the item that opens
    openItem(item);
  };
  const attributes = { class: `box ${statusClass}`, "data-item": item.id, tabindex: 0, role: "link", keydown };
  return createSvg("rect", { ...attributes, ...position, ...size, rx: margin }, tooltip);
});

async function openItem(item) {
  if (item?.isDiscarded) await restoreItem(item.id);
  navigateTo(item);
}

/** Orders `items` as they are read, for the Tab key, except that a box follows any that contains it, so that it can be clicked. */
function sortBoxes(items) {
  const containsCentre = (outer, { x, y, width, height }) =>
    outer.width * outer.height > width * height &&
    Math.abs(outer.x + outer.width / 2 - x - width / 2) < outer.width / 2 &&
    Math.abs(outer.y + outer.height / 2 - y - height / 2) < outer.height / 2;
  const records = items.map(store.getRecord);
  const depths = new Map(records.map((record) => [record, records.filter((outer) => containsCentre(outer, record)).length]));
  return items.sort((a, b) => depths.get(store.getRecord(a)) - depths.get(store.getRecord(b)));
}

/** `page` is undefined in another view. The box of the item `markedId` is marked, and scrolled into view once. */
export function renderPage(page, markedId) {
  if (page) renderBoxes(page, markedId);
  if (page && renderedPageId !== page.id) renderImage(page);
  const markedBox = markedId !== renderedMarkedId && page && boxLayer.querySelector(".marked");
  if (markedBox) {
    markedBox.scrollIntoView({ block: "center", inline: "center" });
    markedBox.focus({ preventScroll: true });
  }
  renderedMarkedId = markedId;
}

function renderBoxes(page, markedId) {
  const allItems = store.getPageItems(page);
  // An enumerated compound has no box of its own.
  const items = allItems.filter((item) => !item.scaffoldId);
  const discardedCompounds = allItems.filter((item) => item.scaffoldId && item.isDiscarded);
  Object.assign(getElement("restore-compounds"), {
    hidden: !discardedCompounds.length,
    textContent: `Restore ${formatCount(discardedCompounds.length, "discarded compound")}`,
    onclick: () => discardedCompounds.forEach(({ id }) => restoreItem(id)),
  });
  getElement("page-title").textContent = formatPageName(page);
  const summary = items.length ? "Click a box to check it." : `${capitaliseText(page.message)}.`;
  getElement("page-hint").textContent = `${summary} Drag around a structure that was missed.`;
  for (const item of items) getBox(item).classList.toggle("marked", item.id === markedId);
  reconcileChildren(boxLayer, sortBoxes(items).map(getBox));
}

async function renderImage(page) {
  renderedPageId = page.id;
  const image = createSvg("image", { class: "line-art", width: page.width, height: page.height });
  pageSvg.setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
  pageSvg.style.maxWidth = `calc(${Math.max(2 * page.width, 480)}px * var(--zoom))`;
  pageSvg.replaceChildren(image, boxLayer);
  image.setAttribute("href", await store.loadPageImage(page));
}

async function readBox(page, corners) {
  const index = Math.max(0, ...store.getPageItems(page).map((item) => store.getRecord(item).index)) + 1;
  const picture = await store.loadPageImage(page);
  const item = await api.readBox({ picture, corners, index, scale: page.scale, file: page.file, page: page.number });
  if (store.pages.has(page.id)) navigateTo(await store.addItem(page, item));
}

pageSvg.onpointerdown = (event) => {
  if (event.button) return;
  const { page } = getRoute();
  const start = getPointerPosition(pageSvg, event);
  const getCorners = (end) => [Math.min, Math.max].flatMap((bound) => [bound(start.x, end.x), bound(start.y, end.y)]);
  const drawRubberBand = (position) => {
    const [x, y, right, bottom] = getCorners(position);
    pageSvg.append(populateElement(rubberBand, { x, y, width: right - x, height: bottom - y }));
  };
  trackDrag(pageSvg, event, drawRubberBand, async (end) => {
    if (end) return readBox(page, getCorners(end)).finally(() => rubberBand.remove());
    rubberBand.remove();
    await openItem(store.items.get(event.target.dataset.item));
  });
};

/** Removes `pages`, which `name` describes, if the user agrees. Returns whether it did. */
function removePages(name, pages) {
  const count = formatCount(pages.flatMap(store.getPageItems).filter(store.isRetained).length, "structure");
  if (!confirm(`Remove ${name}, with ${count} and your corrections? This cannot be undone.`)) return false;
  const remaining = store.getPages().filter((page) => !pages.includes(page));
  navigateTo(remaining.find((page) => page.id > pages[0].id) ?? remaining.at(-1));
  store.deletePages(pages);
  return true;
}

getElement("remove-page").onclick = () => removePages(formatPageName(getRoute().page), [getRoute().page]);
getElement("remove-file").onclick = () => {
  const { page } = getRoute();
  const pages = store.getPages().filter((other) => store.getFileKey(other) === store.getFileKey(page));
  if (removePages(page.file, pages) && store.files.has(page.fileId)) removeUpload({ id: page.fileId });
};
