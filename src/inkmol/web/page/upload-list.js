// Displays the progress and the errors of the unfinished uploads.

import { cacheElements, createHtml, getElement, reconcileChildren } from "./dom.js";
import { capitaliseText } from "./format.js";
import { files } from "./store.js";
import { isPending, removeUpload, retryUpload } from "./uploads.js";

const INPUTS = { pages: ["Pages, as in 1-20", "text"], password: ["Password", "password"] };

const passwords = new Map(); // by file ID, since a locked file can also need its pages chosen

function createRetryForm(file) {
  const handleSubmit = (event) => {
    event.preventDefault();
    const { pages, password = passwords.get(file.id) } = Object.fromEntries(new FormData(event.target));
    passwords.set(file.id, password);
    retryUpload(file, { pages, password });
  };
  const [placeholder, type] = INPUTS[file.remedy] ?? [];
  const input = type && createHtml("input", { name: file.remedy, placeholder, type, "aria-label": placeholder, required: "" });
  return createHtml("form", { submit: handleSubmit }, input, createHtml("button", {}, "Try again"));
}

export const formatProgress = ({ count, readPages }) => (count > 1 && readPages ? `${readPages.length} of ${count} pages read` : "");

const getUploadRow = cacheElements((file) => {
  const texts = isPending(file) ? [formatProgress(file) || "Reading…"] : [file.remedy && formatProgress(file), file.message];
  return createHtml(
    "li",
    { class: !isPending(file) && "failed" },
    createHtml("b", {}, file.name),
    createHtml("span", {}, capitaliseText(texts.filter(Boolean).join("; "))),
    isPending(file) && createHtml("progress", file.count ? { max: file.count, value: file.readPages.length } : {}),
    file.remedy && createRetryForm(file),
    createHtml("button", { class: "subtle", click: () => removeUpload(file) }, isPending(file) ? "Stop" : "Dismiss"),
  );
});

export const renderUploads = () => reconcileChildren(getElement("uploads"), [...files.values()].map(getUploadRow));
