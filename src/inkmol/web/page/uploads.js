// The upload queue. A file is stored until it is read, so a reload or a retry resumes at its first missing page.

import * as api from "./api.js";
import { formatNames } from "./format.js";
import { findLeastConfident } from "./ordering.js";
import { navigateTo } from "./router.js";
import * as store from "./store.js";

const ARCHIVE_STATUS = 415;
const INVALID_STATUS = 422;
const CONTEXT_PAGE_COUNT = 15; // MAX_REFERENCE_DISTANCE_PAGES of extract/document.py
const RETRYABLE_STATUSES = [undefined, 408, 502, 503]; // without a status, the connection failed

const controllers = new Map(); // by file ID, for the queued uploads of this tab
let uploadQueue = Promise.resolve();
let intakeQueue = Promise.resolve();
let intakeCount = 0;
let newFileIds = new Set(); // whose results are displayed when they arrive, unless the user has begun to work
let hasDisplayedPage = false;

export const isPending = (file) => !file.message;
export const hasPendingUploads = () => intakeCount > 0 || [...store.files.values()].some(isPending);

/** Returns the size and FNV-1a hash of `data`. `crypto.subtle` is unavailable over plain HTTP to another machine. */
function computeFingerprint(data) {
  const bytes = new Uint8Array(data);
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ bytes[index], 0x01000193);
  return `${bytes.length}-${hash >>> 0}`;
}

/** A page of storage format 1 has no fingerprint, so its file name is compared. */
const isStored = ({ name, fingerprint }) =>
  [...store.pages.values()].some((page) => (page.fingerprint ? page.fingerprint === fingerprint : page.file === name)) ||
  [...store.files.values()].some((file) => file.fingerprint === fingerprint && isPending(file));

function storeFile(name, data, fingerprint) {
  const file = { id: store.createId(), name, fingerprint, pages: "", readPages: [], errors: [] };
  const stored = store.addFile(file, data);
  enqueueUpload(file);
  return stored;
}

async function storeFiles(blobs) {
  const duplicates = [];
  for (const blob of blobs) {
    const { name } = blob;
    const data = await blob.arrayBuffer().catch(() => null);
    const fingerprint = data && computeFingerprint(data);
    if (!data) await store.saveFile({ id: store.createId(), name, message: "the browser could not open it" });
    else if (isStored({ name, fingerprint })) duplicates.push([name, data, fingerprint]);
    else await storeFile(name, data, fingerprint);
  }
  const question = `Already added: ${formatNames(duplicates.map(([name]) => name))}. Read again, and list the structures twice?`;
  if (duplicates.length && confirm(question)) for (const duplicate of duplicates) await storeFile(...duplicate);
}

/** Stores and queues `blobs`, which is an array of Files or a promise of one. */
export function addFiles(blobs) {
  intakeCount++;
  intakeQueue = intakeQueue
    .then(async () => storeFiles(await blobs))
    .catch(reportError)
    .finally(() => {
      intakeCount--;
      store.notifyStateChange();
    });
  return intakeQueue;
}

/** `password` is never stored. With `isResumed`, the results do not change the displayed item. */
function enqueueUpload({ id }, { password = "", isResumed = false } = {}) {
  const controller = new AbortController();
  controllers.set(id, controller);
  if (!isResumed) newFileIds.add(id);
  const upload = () => store.files.has(id) && isPending(store.files.get(id)) && uploadFile(id, password, controller.signal);
  // The lock keeps other tabs from reading the same file. It needs a secure context.
  uploadQueue = uploadQueue
    .then(() => navigator.locks?.request(id, upload) ?? upload())
    .then(displayNewResults)
    .catch(reportError)
    .finally(() => controllers.get(id) === controller && controllers.delete(id));
}

async function uploadFile(id, password, signal) {
  const isCancelled = () => signal.aborted || !store.files.has(id);
  const [data, { name }] = [await store.loadFileData({ id }), store.files.get(id) ?? {}];
  let failure;
  try {
    if (!data) throw Object.assign(new Error("the browser could not keep it: add it again"), { status: 0 });
    const blob = new File([data], name);
    failure = await readMissingPages(id, blob, password, signal).catch((error) => {
      if (error.status !== ARCHIVE_STATUS) throw error;
      return unpackArchive(blob, password, signal);
    });
  } catch (error) {
    const isBadSelection = error.status === INVALID_STATUS && store.files.get(id)?.pages;
    const remedy = isBadSelection ? "pages" : RETRYABLE_STATUSES.includes(error.status) && "retry";
    failure = { message: error.message, remedy: error.field ?? remedy };
  }
  if (isCancelled()) return;
  const file = store.files.get(id);
  const message = [...file.errors, failure?.message].filter(Boolean).join("; ");
  await (message ? store.saveFile({ ...file, message, remedy: failure?.remedy }) : store.deleteFile(file));
}

/** Returns { message, remedy } if some pages are still missing. */
async function readMissingPages(id, blob, password, signal) {
  let file = store.files.get(id);
  const fields = { password, pages: file.pages, skip: file.readPages, context: await loadContext(file) };
  const retryableErrors = [];
  for await (const page of api.readPages(blob, fields, signal)) {
    if (signal.aborted || !store.files.has(id)) return;
    const errors = (page.picture ? page.errors : [page.message]).map((text) => (page.count > 1 ? `page ${page.number}: ${text}` : text));
    const progress = { readPages: [...file.readPages, page.number], errors: [...file.errors, ...errors] };
    if (page.is_retryable) retryableErrors.push(...errors);
    file = { ...file, count: page.count, ...(!page.is_retryable && progress) };
    await (page.picture ? store.addPage(file, page) : store.saveFile(file));
    if (page.count > 1 && page.items.length && newFileIds.has(id) && !hasDisplayedPage) {
      hasDisplayedPage = true;
      navigateTo(store.pages.get(store.getLocationId(id, page.number)));
    }
  }
  if (file.readPages.length !== file.count) return { message: retryableErrors.join("; ") || "reading stopped", remedy: "retry" };
}

/** Returns the contents of the read pages shortly before each missing one, to which its tables can refer. */
async function loadContext({ id, readPages }) {
  const lastNumbers = readPages.filter((number) => !readPages.includes(number + 1));
  const numbers = readPages.filter((number) => lastNumbers.some((last) => last >= number && last - number < CONTEXT_PAGE_COUNT));
  const contents = await Promise.all(numbers.map((number) => store.loadPageContent({ id: store.getLocationId(id, number) })));
  return contents.filter(Boolean).map((content) => new Blob([content]));
}

async function unpackArchive(blob, password, signal) {
  const members = await api.unpackArchive(blob, password, signal);
  const decodeBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  await addFiles(members.filter(({ error }) => !error).map(({ name, base64 }) => new File([decodeBase64(base64)], name)));
  const errors = members.filter(({ error }) => error).map(({ name, error }) => (name === blob.name ? error : `${name}: ${error}`));
  return { message: errors.join("; ") };
}

function resetNavigation() {
  [newFileIds, hasDisplayedPage] = [new Set(), false];
}

/** Once all files are read, displays the least confident of the new items, or else the first new page. */
function displayNewResults() {
  if (hasPendingUploads()) return;
  const pages = store.getPages().filter(({ fileId }) => newFileIds.has(fileId));
  resetNavigation();
  navigateTo(findLeastConfident(pages.flatMap(store.getPageItems).filter(store.isRetained)) ?? pages[0]);
}

export function retryUpload(file, { pages = file.pages, password } = {}, isResumed = false) {
  store.saveFile({ ...file, pages, message: undefined, remedy: undefined });
  enqueueUpload(file, { password, isResumed });
}

export function removeUpload(file) {
  controllers.get(file.id)?.abort();
  return store.deleteFile(file);
}

export function resumeUploads() {
  // A reload can itself break the connection, and so be stored as a failure.
  for (const file of [...store.files.values()]) {
    if (isPending(file)) enqueueUpload(file, { isResumed: true });
    else if (file.remedy === "retry") retryUpload(file, {}, true);
  }
}

for (const type of ["pointerdown", "keydown"]) addEventListener(type, resetNavigation);
addEventListener("beforeunload", (event) => intakeCount && event.preventDefault());
