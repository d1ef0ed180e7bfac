// The sidebar, which lists either the review items or the pages.

import { cacheElements, createHtml, getElement, reconcileChildren } from "./dom.js";
import { createStatusChip, formatCount, formatLabel } from "./format.js";
import { findLeastConfident, getListedItems } from "./ordering.js";
import { getRoute, navigateTo, REACTIONS } from "./router.js";
import * as store from "./store.js";

let previousId;

const createRow = (target, ...content) => createHtml("li", {}, createHtml("a", { href: `#${target.id}` }, ...content));

/** Only the file name is shortened, so that the page number is never cut off. */
const createLocation = ({ file, number, count }) =>
  createHtml(
    "span",
    { class: "location", title: file },
    createHtml("span", {}, file),
    (number > 1 || count > 1) && createHtml("span", { class: "page-number" }, `p. ${number}`),
  );

const getItemRow = cacheElements((item) => {
  const src = (item.scaffoldId && store.getRevision(item).depiction) || store.getView(item).picture;
  const thumbnail = createHtml("img", { src, alt: "", class: "line-art", loading: "lazy", draggable: "false" });
  const location = createHtml("small", {}, createLocation(store.pages.get(item.pageId)));
  return createRow(item, thumbnail, createHtml("b", {}, formatLabel(item)), createStatusChip(item), location);
});

const getPageRow = cacheElements((page) => createRow(page, createHtml("b", {}, createLocation(page)), createHtml("small")));

function listItemRows(items) {
  const ids = new Set(items.map(({ id }) => id));
  const scaffoldIds = new Set([...store.items.values()].filter(store.hasSubstituents).map(({ scaffoldId }) => scaffoldId));
  for (const item of items) {
    getItemRow(item).classList.toggle("compound", ids.has(item.scaffoldId));
    getItemRow(item).classList.toggle("scaffold", scaffoldIds.has(item.id));
  }
  return items.map(getItemRow);
}

function listPageRows(pages, items) {
  const itemsByPage = Map.groupBy(items, ({ pageId }) => pageId);
  for (const page of pages) {
    getPageRow(page).querySelector("small").textContent = formatCount(itemsByPage.get(page.id)?.length ?? 0, "structure");
  }
  return pages.map(getPageRow);
}

export function renderList() {
  const { item, page, isReactions } = getRoute();
  const current = item ?? page ?? REACTIONS;
  const [items, pages] = [store.getRetainedItems(), store.getPages()];
  const targets = page ? pages : getListedItems();
  const rows = page ? listPageRows(pages, items) : listItemRows(targets);
  rows.forEach((row, index) => (row.firstChild.ariaCurrent = targets[index] === current));
  reconcileChildren(getElement("list"), rows);
  if (current.id !== previousId) rows[targets.indexOf(current)]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  previousId = current.id;

  getElement("no-match").hidden = rows.length > 0;
  const renderButton = (id, textContent, ariaPressed, target) =>
    Object.assign(getElement(id), { textContent, ariaPressed, disabled: !target, onclick: () => navigateTo(target) });
  const leastConfident = findLeastConfident(items);
  const remainingCount = items.filter((candidate) => !store.isConfirmed(candidate)).length;
  renderButton("remaining", `${remainingCount} of ${items.length} left to check`, null, leastConfident);
  renderButton("items-tab", `Structures ${items.length}`, Boolean(item), leastConfident ?? items[0]);
  renderButton("pages-tab", `Pages ${pages.length}`, Boolean(page), page ?? store.pages.get(item?.pageId) ?? pages[0]);
  renderButton("reactions-tab", "Reactions", Boolean(isReactions), REACTIONS);
}

getElement("search").oninput = getElement("sort").onchange = () => navigateTo(getRoute().page && getListedItems()[0]);
getElement("search-form").onsubmit = (event) => {
  event.preventDefault();
  getElement("search").blur();
  const [listed, query] = [getListedItems(), getElement("search").value.trim()];
  const labelled = listed.filter((item) => store.getRecord(item).label === query);
  // A scaffold can have the label of its first compound.
  navigateTo(labelled.find((item) => item.scaffoldId) ?? labelled[0] ?? listed[0]);
};
