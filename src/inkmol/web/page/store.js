// Persists the user's work in the database, caches it in memory, and broadcasts each change to other tabs.

import { database, padNumber, STORE_NAMES, toPromise } from "./database.js";

export const files = new Map();
export const pages = new Map();
export const items = new Map();
export const historyEntries = new Map();

const caches = { files, pages, cards: items, history: historyEntries };
const channel = new BroadcastChannel("inkmol");
const openStore = (name) => database.transaction(name).objectStore(name);

for (const [name, cache] of Object.entries(caches)) {
  for (const value of await toPromise(openStore(name).getAll())) cache.set(value.id, value);
}

export const notifyStateChange = () => dispatchEvent(new Event("statechange"));

function updateCaches(operations) {
  for (const [method, name, value] of operations) {
    if (method === "put") caches[name]?.set(value.id, value);
    else caches[name]?.[method](value);
  }
  notifyStateChange();
}

/** Applies `operations` atomically. Each is [method of IDBObjectStore, store name, argument]. */
export function commitOperations(operations) {
  const transaction = database.transaction(STORE_NAMES, "readwrite");
  for (const [method, name, value] of operations) transaction.objectStore(name)[method](value);
  transaction.commit();
  channel.postMessage(operations.filter(([, name]) => name in caches));
  updateCaches(operations);
  return toPromise(transaction);
}

channel.onmessage = (event) => updateCaches(event.data);

let idCount = 0;
/** Returns a unique ID. IDs sort in order of creation. */
export const createId = () => `${Date.now()}-${padNumber(idCount++)}-${Math.random().toString(36).slice(2, 8)}`;
export const compareIds = (a, b) => (a.id < b.id ? -1 : Number(a.id > b.id));
// The ID of a page or item that was read depends only on its location, so it cannot be added twice.
export const getLocationId = (fileId, ...numbers) => [fileId, ...numbers.map(padNumber)].join("-");

export const getRevision = (item) => item.readings[item.at];
export const getRecord = (item) => getRevision(item).record;
export const getView = (item) => item.views[getRevision(item).view];
export const isConfirmed = (item) => getRevision(item).state === "confirmed";
export const isRetained = (item) => !item.isDiscarded;
export const getPages = () => [...pages.values()].sort(compareIds);
export const getFileKey = (page) => page.fileId ?? page.file;
export const getPageItems = (page) => [...items.values()].filter((item) => item.pageId === page.id);
/** An item without substituents is a table's row for a whole compound, which is then its `scaffoldId`. */
export const hasSubstituents = (item) => item.readings[0].enumeration?.substituents.length > 0;
export const getCompounds = (scaffold) => [...items.values()].filter((item) => item.scaffoldId === scaffold.id);

/** Returns the items that were not discarded, in the order of their files, pages and indices. */
export const getRetainedItems = () =>
  [...items.values()]
    .filter(isRetained)
    .sort((a, b) => compareIds({ id: a.pageId }, { id: b.pageId }) || getRecord(a).index - getRecord(b).index);

const loadField = async (name, id, field) => (await toPromise(openStore(name).get(id)))?.[field];
export const loadPageImage = (page) => loadField("pictures", page.id, "picture");
export const loadPageContent = (page) => loadField("contents", page.id, "content");
export const loadFileData = (file) => loadField("blobs", file.id, "data");

const putFile = (file) => ["put", "files", file];
const deleteFrom = (names, id) => names.map((name) => ["delete", name, id]);

export const addFile = (file, data) => commitOperations([putFile(file), ["put", "blobs", { id: file.id, data }]]);
/** The bytes of a file that failed without a remedy are not needed again. */
export const saveFile = (file) =>
  commitOperations([putFile(file), ...deleteFrom(file.message && !file.remedy ? ["blobs"] : [], file.id)]);
export const deleteFile = (file) => commitOperations(deleteFrom(["files", "blobs"], file.id));
export const clearAll = () => commitOperations(STORE_NAMES.map((name) => ["clear", name]));

function createItem(id, pageId, { revision, ...view }) {
  return { id, pageId, views: [view], readings: [{ ...revision, view: 0 }], at: 0 };
}

/** Stores a ReviewPage together with the progress of its `file`. */
export async function addPage(file, { picture, content, items: drawn, compounds, errors, is_retryable, ...fields }) {
  const id = getLocationId(file.id, fields.number);
  if (pages.has(id)) return saveFile(file);
  const getItemId = ({ record }) => getLocationId(id, record.index);
  const drawnItems = drawn.map((item) => createItem(getItemId(item.revision), id, item));
  const compoundItems = compounds.map((revision) => {
    const scaffoldId = getLocationId(file.id, ...revision.record.parent.split("."));
    const scaffold = drawnItems.find((item) => item.id === scaffoldId) ?? items.get(scaffoldId);
    const view = scaffold?.views[0] ?? { picture, width: fields.width, height: fields.height };
    return { ...createItem(getItemId(revision), id, { revision, ...view }), scaffoldId };
  });
  await commitOperations([
    putFile(file),
    ["put", "pages", { ...fields, id, fileId: file.id, file: file.name, fingerprint: file.fingerprint }],
    ["put", "pictures", { id, picture }],
    ["put", "contents", { id, content }],
    ...[...drawnItems, ...compoundItems].map((item) => ["put", "cards", item]),
  ]);
}

export async function addItem(page, receivedItem) {
  const item = createItem(createId(), page.id, receivedItem);
  await commitOperations([["put", "cards", item]]);
  return item;
}

/** Deletes `removedPages` with their items and the history of those. */
export function deletePages(removedPages) {
  const itemIds = new Set(removedPages.flatMap(getPageItems).map(({ id }) => id));
  const entries = [...historyEntries.values()].filter(({ itemId }) => itemIds.has(itemId));
  return commitOperations([
    ...removedPages.flatMap(({ id }) => deleteFrom(["pages", "pictures", "contents"], id)),
    ...[...itemIds].map((id) => ["delete", "cards", id]),
    ...entries.map(({ id }) => ["delete", "history", id]),
  ]);
}
