// Formats the display text of statuses, review items and pages.

import { createHtml } from "./dom.js";
import { getRecord, getRevision, items, pages } from "./store.js";

const STATUS_TEXTS = { ok: "Sure", uncertain: "Uncertain", invalid: "Invalid", no_structure: "Empty" };
const MAX_LISTED_NAMES = 3;

export const capitaliseText = (text) => text && text[0].toUpperCase() + text.slice(1);
export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const formatPageName = ({ file, number, count }) => (number > 1 || count > 1 ? `${file}, page ${number}` : file);
export const formatRecordStatus = ({ status, confidence }) => `${STATUS_TEXTS[status]} · ${Math.floor(100 * confidence)}%`;
export const formatLabel = (item) => getRecord(item).label || `#${getRecord(item).index}`;

export function formatNames(names) {
  const omittedCount = names.length - MAX_LISTED_NAMES;
  return names.slice(0, MAX_LISTED_NAMES).join(", ") + (omittedCount > 0 ? ` and ${omittedCount} more` : "");
}

/** Returns [CSS class, text] for the current revision of `item`. */
export function formatStatus(item) {
  const { record, state } = getRevision(item);
  if (state === "confirmed") {
    return record.status === "ok" ? ["confirmed", "Confirmed"] : ["uncertain", "Confirmed, flawed"];
  }
  if (state === "edited" && record.status === "uncertain") return ["uncertain", "Changed"];
  return [record.status, record.smiles && state === "read" ? formatRecordStatus(record) : STATUS_TEXTS[record.status]];
}

export function createStatusChip(item) {
  const [statusClass, statusText] = formatStatus(item);
  return createHtml("span", { class: `chip ${statusClass}` }, statusText);
}

export function formatItemName(item) {
  const { label, index } = getRevision(item).record;
  return [label || (index > 1 && `#${index}`), formatPageName(pages.get(item.pageId))].filter(Boolean).join(" · ");
}

export const formatEntry = ({ action, itemId }) => `${action} ${formatItemName(items.get(itemId))}`;
