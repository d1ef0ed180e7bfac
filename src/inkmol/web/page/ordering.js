// Filters and sorts the items by the search field and the sort order of the sidebar.

import { getElement } from "./dom.js";
import { formatStatus } from "./format.js";
import { getRecord, getRetainedItems, isConfirmed } from "./store.js";

const STATUS_ORDER = ["invalid", "no_structure", "uncertain", "ok", "confirmed"];
const PAGE_TERM = /\b(?:page|p\.?) ?(\d+)\b/;
const collator = new Intl.Collator("en", { numeric: true });

// The first revision decides, so that an item keeps its index while it is corrected.
const compareConfidence = (a, b) => a.readings[0].record.confidence - b.readings[0].record.confidence;
const getStatusRank = (item) => STATUS_ORDER.indexOf(formatStatus(item)[0]);

const COMPARATORS = {
  confidence: compareConfidence,
  label: (a, b) => !getRecord(a).label - !getRecord(b).label || collator.compare(getRecord(a).label, getRecord(b).label),
  page: () => 0, // the order of `getRetainedItems`
  status: (a, b) => getStatusRank(a) - getStatusRank(b),
};

/** Each word of `query` must start a word of the label, status or file name, except that "page 3" names a page. */
function matchesQuery(item, query) {
  const { label, page, file } = getRecord(item);
  const [pageTerm = "", pageNumber = page] = query.match(PAGE_TERM) ?? [];
  const text = [label, ...formatStatus(item)[1].split(" · ", 1), formatStatus(item)[0], file].join(" ").toLowerCase();
  const words = [...text.split(" "), ...text.split(/[^\p{L}\p{N}]+/u)];
  const terms = query.replace(pageTerm, "").split(" ");
  return Number(pageNumber) === page && terms.every((term) => words.some((word) => word.startsWith(term)));
}

/** Returns the rows of the Structures list. Enumerated compounds follow their scaffold, if it is listed. */
export function getListedItems() {
  const query = getElement("search").value.trim().toLowerCase();
  const matching = getRetainedItems().filter((item) => !query || matchesQuery(item, query));
  const ids = new Set(matching.map(({ id }) => id));
  const groups = Map.groupBy(matching, ({ scaffoldId }) => (ids.has(scaffoldId) ? scaffoldId : null));
  const sortGroup = (key) => (groups.get(key) ?? []).sort(COMPARATORS[getElement("sort").value]);
  return sortGroup(null).flatMap((item) => [item, ...sortGroup(item.id)]);
}

export const findLeastConfident = (items) => items.filter((item) => !isConfirmed(item)).sort(compareConfidence)[0];
