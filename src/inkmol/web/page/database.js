// Opens IndexedDB and migrates it. The names of the object stores and of their fields are the storage format.
//
// files:    { id, name, fingerprint, pages, readPages, count, errors, message, remedy }, an unfinished upload, whose
//           bytes are { id, data } in `blobs`. `pages` is its selection, and `readPages` the numbers that are done.
//           `message` says why it failed, and `remedy` what can help: "retry", "password" or "pages".
// pages:    { id, fileId, file, fingerprint, number, count, width, height, scale, message, has_arrows }, with
//           { id, picture } in `pictures` and { id, content } in `contents`
// cards:    { id, pageId, scaffoldId, views, readings, at, isDiscarded }, an item: `readings[at]` is its current revision
// view:     { picture, width, height }, an item's image; each rotation adds one
// revision: a RenderedRevision of schema.py, with the index of its image in `view`
// history:  { id, itemId, action, changes, isUndone }; each change is { id, before, after }, with fields of that item
//
// Format 1 had no blobs, contents or history. Its pages lack `fileId`, and its files have only `name` and `message`.

const FORMAT_VERSION = 2;

export const STORE_NAMES = ["files", "pages", "cards", "history", "pictures", "contents", "blobs"];

export const padNumber = (number) => String(number).padStart(6, "0");

/** Wraps an IndexedDB request or transaction. */
export const toPromise = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () =>
      reject(new Error("the browser could not keep your work, perhaps for lack of disk space, so download it now"));
  });

/** In format 1 each item had its own history, which was its list of revisions. */
async function migrateFormat1(transaction) {
  for (const { id, readings, at } of await toPromise(transaction.objectStore("cards").getAll())) {
    for (let index = 1; index < readings.length; index++) {
      const changes = [{ id, before: { at: index - 1 }, after: { at: index } }];
      const action = readings[index].state === "confirmed" ? "confirming" : "changing";
      transaction.objectStore("history").put({ id: `0-${id}-${padNumber(index)}`, itemId: id, action, changes, isUndone: index > at });
    }
  }
  for (const file of await toPromise(transaction.objectStore("files").getAll())) {
    transaction.objectStore("files").put({ message: "it was not read to the end: add it again", ...file });
  }
}

const request = indexedDB.open("inkmol", FORMAT_VERSION);
request.onupgradeneeded = ({ oldVersion }) => {
  for (const name of STORE_NAMES) {
    if (!request.result.objectStoreNames.contains(name)) request.result.createObjectStore(name, { keyPath: "id" });
  }
  if (oldVersion === 1) migrateFormat1(request.transaction);
};
request.onblocked = () => (document.getElementById("blocked").hidden = false);

export const database = await toPromise(request);
document.getElementById("blocked").hidden = true;
database.onversionchange = () => location.reload();
