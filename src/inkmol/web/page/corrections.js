// Commands that change a review item. They run in sequence, since each starts from the previous one's result.

import * as api from "./api.js";
import { hideUndoToast, showToast } from "./dom.js";
import { capitaliseText, formatEntry, formatItemName } from "./format.js";
import { commitAction, getRedoEntry, getUndoEntry, setEntryUndone } from "./history.js";
import { findNextUnconfirmed, getRoute, getSibling, navigateTo } from "./router.js";
import * as store from "./store.js";

let queue = Promise.resolve();
let pendingCount = 0;
let failureCount = 0;

/** Queues `task`. It is skipped if a task ahead of it fails. */
function enqueueTask(task) {
  const initialFailureCount = failureCount;
  pendingCount++;
  queue = queue
    .then(() => failureCount === initialFailureCount && task())
    .catch((error) => {
      failureCount++;
      showToast(capitaliseText(error.message), { isError: true });
    })
    .finally(() => --pendingCount || store.notifyStateChange());
  return queue;
}

/** Queues `command(item)`, which gets the item's latest state. */
const enqueueCommand = (command, id = getRoute().item?.id) =>
  enqueueTask(() => store.items.has(id) && command(store.items.get(id)));

export const hasPendingCommands = () => pendingCount > 0;

/** Waits for the queued commands, and returns whether all succeeded. */
export async function waitForCommands() {
  const initialFailureCount = failureCount;
  await queue;
  return failureCount === initialFailureCount;
}

/** Stores the new molecule `revision` of `item`, with the compounds that follow from it if it is a scaffold. */
async function commitMolecule(action, item, revision, view) {
  const compounds = store.getCompounds(item);
  const joined = compounds.length ? await api.joinCompounds(revision, compounds.map(store.getRevision)) : [];
  const updates = compounds.map(({ id }, index) => ({ id, revision: joined[index] }));
  hideUndoToast();
  return commitAction(action, [{ id: item.id, revision, view }, ...updates]);
}

/** `buildEdit(overlay)` returns an edit or nothing. It runs at the last moment, because every edit changes the indices. */
export const editItem = (buildEdit, id) =>
  enqueueCommand(async (item) => {
    const revision = store.getRevision(item);
    const edit = buildEdit(revision.sketch);
    if (edit) await commitMolecule("changing", item, await api.correctItem(store.getView(item).picture, revision, edit));
  }, id);

const applyDetails = (revision, { label, caption = "", properties = {} }) =>
  api.correctItem(null, revision, { action: "details", label, caption, properties });

/** `details` is { label, caption, properties }. */
export const editDetails = (details, id) =>
  enqueueCommand(async (item) => {
    const revision = await applyDetails(store.getRevision(item), details);
    hideUndoToast();
    await commitAction("editing the text of", [{ id, revision }]);
  }, id);

/** Gives `variable` of an enumerated compound the value `text`, which is a SMILES if it has a `*`. Empty text removes it. */
export const editSubstituent = (variable, text, id) =>
  enqueueCommand(async (item) => {
    if (!store.items.has(item.scaffoldId)) throw new Error("its scaffold was removed, so its values cannot be changed");
    const { record, enumeration } = store.getRevision(item);
    const values = new Map(enumeration.substituents.map((value) => [value.variable, value]));
    if (text) values.set(variable, { variable, [text.includes("*") ? "cxsmiles" : "text"]: text });
    else values.delete(variable);
    const substituents = [...values.values()];
    const edited = { record, drawing: null, state: "edited", enumeration: { ...enumeration, substituents } };
    const [revision] = await api.joinCompounds(store.getRevision(store.items.get(item.scaffoldId)), [edited]);
    await commitMolecule("changing", item, revision);
  }, id);

// An alternative may have been predicted before the item's text was edited.
export const acceptAlternative = (alternative) =>
  enqueueCommand(async (item) =>
    commitMolecule("changing", item, { ...alternative, ...(await applyDetails(alternative, store.getRecord(item))) }),
  );

export const rotateItem = () =>
  enqueueCommand(async (item) => {
    const { revision, ...view } = await api.rotateItem(store.getView(item).picture, store.getRevision(item));
    await commitMolecule("turning", item, revision, view);
  });

const isDisplayed = (item) => getRoute().item?.id === item.id;
const showUndoToast = (text, entry) =>
  showToast(text, { action: { name: "Undo", run: () => applyEntry(() => store.historyEntries.get(entry?.id), true) } });

export const confirmItem = () =>
  enqueueCommand(async (item) => {
    const next = findNextUnconfirmed(item);
    if (store.isConfirmed(item)) return navigateTo(next);
    const revision = await api.correctItem(null, store.getRevision(item), { action: "confirm" });
    const entry = await commitMolecule("confirming", item, revision);
    if (isDisplayed(item)) navigateTo(next);
    const warning = revision.record.status === "ok" ? "" : ", but its problem keeps it uncertain";
    showUndoToast(`Confirmed ${formatItemName(item)}${warning}`, entry);
  });

export const discardItem = () =>
  enqueueCommand(async (item) => {
    if (isDisplayed(item)) navigateTo(getSibling(1) ?? getSibling(-1) ?? store.pages.get(item.pageId));
    showUndoToast(`Discarded ${formatItemName(item)}`, await commitAction("discarding", [{ id: item.id, isDiscarded: true }]));
  });

export const restoreItem = (id) =>
  enqueueCommand(() => {
    hideUndoToast();
    return commitAction("restoring", [{ id, isDiscarded: false }]);
  }, id);

/** Undoes or redoes the entry that `findEntry` returns once the queued commands are done, and shows its item. */
const applyEntry = (findEntry, isUndone) =>
  enqueueTask(async () => {
    const entry = findEntry();
    if (!entry || entry.isUndone === isUndone) return;
    await setEntryUndone(entry, isUndone);
    const item = store.items.get(entry.itemId);
    if (!isDisplayed(item)) navigateTo(store.isRetained(item) ? item : store.pages.get(item.pageId));
    showToast(`${isUndone ? "Undid" : "Redid"} ${formatEntry(entry)}`);
  });

export const undoCommand = () => applyEntry(getUndoEntry, true);
export const redoCommand = () => applyEntry(getRedoEntry, false);
