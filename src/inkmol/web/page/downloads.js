// Downloads wait for the files that are being read, and say what they lack.

import * as api from "./api.js";
import { waitForCommands } from "./corrections.js";
import { createHtml, getElement, showToast } from "./dom.js";
import { formatNames } from "./format.js";
import { buildDocuments } from "./reactions.js";
import * as store from "./store.js";
import { formatProgress } from "./upload-list.js";
import { hasPendingUploads, isPending } from "./uploads.js";

/** Resolves when no upload is pending, or when the user chooses not to wait. */
async function waitForUploads() {
  if (!hasPendingUploads()) return;
  const { promise, resolve } = Promise.withResolvers();
  const resolveIfDone = () => hasPendingUploads() || resolve();
  const controller = new AbortController();
  addEventListener("statechange", resolveIfDone, { signal: controller.signal });
  getElement("download-now").addEventListener("click", resolve, { signal: controller.signal });
  getElement("download-wait").hidden = false;
  await promise;
  controller.abort();
  getElement("download-wait").hidden = true;
}

function describeUnreadFiles() {
  const describeFile = (file) =>
    `${file.name} (${isPending(file) || file.remedy ? formatProgress(file) || "not read" : file.message})`;
  return formatNames([...store.files.values()].map(describeFile));
}

function exportStructures(format) {
  const items = store.getRetainedItems();
  if (!items.length) throw new Error("there is no structure yet");
  if (format === "training" && !items.some(store.isConfirmed)) throw new Error("first confirm a structure with “Looks right”");
  const needsImage = (item) => format === "xlsx" || (format === "training" && store.isConfirmed(item));
  return api.exportItems(format, items.map((item) => [needsImage(item) ? store.getView(item).picture : null, store.getRevision(item)]));
}

async function exportReactions(format) {
  const documents = await buildDocuments(format === "xlsx");
  if (!documents.length) throw new Error("no reaction was found");
  return api.exportReactions(format, documents.map(({ pages }) => ({ pages })));
}

async function downloadExport(exportFile) {
  getElement("downloads").hidePopover();
  await waitForUploads();
  if (!(await waitForCommands())) return;
  showToast("Preparing the download…");
  const unreadFiles = describeUnreadFiles();
  const { file, omissions } = await exportFile();
  const href = URL.createObjectURL(file);
  createHtml("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const warnings = [unreadFiles && `lacks what was not read: ${unreadFiles}`, omissions && `leaves out ${omissions}`].filter(Boolean);
  if (warnings.length) showToast(`${file.name} ${warnings.join(", and ")}`, { isPersistent: true, action: { name: "Close" } });
  else showToast(`Downloaded ${file.name}`);
}

for (const button of document.querySelectorAll("[data-export]")) {
  const exportFile = "reactions" in button.dataset ? exportReactions : exportStructures;
  button.onclick = () => downloadExport(() => exportFile(button.dataset.export));
}
