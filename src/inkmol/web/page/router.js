// The route is the ID of the displayed item or page. It is the URL fragment, so it works with Back and reload.

import { getListedItems } from "./ordering.js";
import { getPages, getRetainedItems, isConfirmed, isRetained, items, notifyStateChange, pages } from "./store.js";

export const REACTIONS = { id: "reactions" };

/** Displays `target`: an item, a page or REACTIONS. Without one, only renders again. On a page, `markedId` is marked. */
export function navigateTo(target, markedId) {
  if (target) history.pushState({ markedId }, "", `#${target.id}`);
  notifyStateChange();
}

/** Returns { item }, { page } or { isReactions }. An unknown ID falls back to the first item, and then to the first page. */
export function getRoute() {
  const id = location.hash.slice(1);
  if (pages.has(id)) return { page: pages.get(id), markedId: history.state?.markedId };
  if (id === REACTIONS.id && pages.size) return { isReactions: true };
  const item = items.has(id) && isRetained(items.get(id)) ? items.get(id) : (getListedItems()[0] ?? getRetainedItems()[0]);
  return item ? { item } : { page: getPages()[0] };
}

/** Returns the item or page that is `offset` rows from the displayed one, if there is one. */
export function getSibling(offset) {
  const { item, page } = getRoute();
  const siblings = page ? getPages() : getListedItems();
  return siblings[siblings.indexOf(item ?? page) + offset];
}

export function findNextUnconfirmed({ id }) {
  const listed = getListedItems();
  const index = listed.findIndex((item) => item.id === id);
  return [...listed.slice(index + 1), ...listed.slice(0, Math.max(index, 0))].find((item) => !isConfirmed(item));
}
