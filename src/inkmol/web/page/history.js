// The one history of all changes. An entry names its item, and also holds the changes to that item's compounds.

import { commitOperations, compareIds, createId, getRevision, historyEntries, items } from "./store.js";

const listEntries = () => [...historyEntries.values()].sort(compareIds);

export const getUndoEntry = () => listEntries().findLast((entry) => !entry.isUndone);
export const getRedoEntry = () => listEntries().find((entry) => entry.isUndone);

const getState = ({ at, isDiscarded = false }) => ({ at, isDiscarded });

/** `revision` may be partial: the current one supplies its other fields. */
function applyUpdate(item, { revision, view, ...fields }) {
  if (!revision) return { ...item, ...fields };
  const views = view ? [...item.views, view] : item.views;
  const added = { ...getRevision(item), ...revision, view: view ? item.views.length : getRevision(item).view };
  return { ...item, views, readings: [...item.readings.slice(0, item.at + 1), added], at: item.at + 1 };
}

/**
 * Applies `updates` as one entry that `action` describes, drops the redo history, and returns the entry.
 * Each update is { id, revision, view } or { id, isDiscarded }. The first is that of the entry's item.
 */
export async function commitAction(action, updates) {
  if (!items.has(updates[0].id)) return;
  const updated = updates.filter(({ id }) => items.has(id)).map((update) => applyUpdate(items.get(update.id), update));
  const changes = updated.map((item) => ({ id: item.id, before: getState(items.get(item.id)), after: getState(item) }));
  const entry = { id: createId(), itemId: updates[0].id, action, changes, isUndone: false };
  await commitOperations([
    ...listEntries().filter(({ isUndone }) => isUndone).map(({ id }) => ["delete", "history", id]),
    ...updated.map((item) => ["put", "cards", item]),
    ["put", "history", entry],
  ]);
  return entry;
}

export function setEntryUndone(entry, isUndone) {
  const changes = entry.changes.filter(({ id }) => items.has(id));
  return commitOperations([
    ...changes.map(({ id, before, after }) => ["put", "cards", { ...items.get(id), ...(isUndone ? before : after) }]),
    ["put", "history", { ...entry, isUndone }],
  ]);
}
