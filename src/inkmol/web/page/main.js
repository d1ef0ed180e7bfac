// The entry point: renders the views on each state change, and handles shortcuts and uncaught errors.

import * as api from "./api.js";
import { confirmItem, redoCommand, undoCommand } from "./corrections.js";
import { renderDetails } from "./details.js";
import { getElement, showToast } from "./dom.js";
import "./downloads.js";
import { handleEditorKey, renderEditor } from "./editor.js";
import { capitaliseText, formatCount } from "./format.js";
import "./intake.js";
import { renderList } from "./list.js";
import { renderPage } from "./page-view.js";
import { renderReactions } from "./reactions.js";
import { copyField, renderReview } from "./review.js";
import { getRoute, getSibling, navigateTo } from "./router.js";
import * as store from "./store.js";
import { renderUploads } from "./upload-list.js";
import { removeUpload, resumeUploads } from "./uploads.js";
import { zoomView } from "./zoom.js";

const ZOOM_STEPS = { "+": 1, "=": 1, "-": -1, 0: 0 };

function renderApp() {
  const { item, page, markedId, isReactions } = getRoute();
  const hasContent = Boolean(item ?? page ?? isReactions);
  document.body.classList.toggle("has-content", hasContent);
  document.body.classList.toggle("has-arrows", [...store.pages.values()].some(({ has_arrows }) => has_arrows));
  getElement("empty-state").hidden = hasContent;
  getElement("workspace").hidden = !hasContent;
  renderDetails(item);
  getElement("review").hidden = !item;
  getElement("page").hidden = !page;
  getElement("reactions").hidden = !isReactions;
  renderUploads();
  if (hasContent) renderList();
  renderEditor(item);
  if (item) renderReview(item);
  renderPage(page, markedId);
  if (isReactions) renderReactions();
}

/** Returns whether the keyboard event was handled. */
function handleShortcut({ key, target, ctrlKey, metaKey, shiftKey, altKey, repeat }) {
  const { item, page } = getRoute();
  // AltGr, which some keyboard layouts need for brackets, is reported as Ctrl and Alt.
  if ((ctrlKey || metaKey) && !altKey) {
    const letter = key.toLowerCase();
    if (letter === "z" || letter === "y") (letter === "y" || shiftKey ? redoCommand : undoCommand)();
    else if (letter === "c" && item && getSelection().isCollapsed) copyField("cxsmiles");
    else return false;
    return true;
  }
  if ((altKey && key.startsWith("Arrow")) || (key === "Enter" && target.closest("button, a, .box"))) return false;
  if (item && handleEditorKey(key)) return true;
  if (key === "ArrowUp" || key === "ArrowDown") navigateTo(getSibling(key === "ArrowUp" ? -1 : 1));
  else if (key === "Enter" && item && !repeat) confirmItem();
  else if (key in ZOOM_STEPS && (item || page)) zoomView(getElement(item ? "review" : "page"), ZOOM_STEPS[key]);
  else if (key === "/") getElement("search").select();
  else if (key === "?") getElement("help").showModal();
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  if (!event.target.closest("input, textarea, select, dialog") && handleShortcut(event)) event.preventDefault();
});
// A clicked button loses the focus, so that Enter confirms the item and does not activate that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, a")?.blur());
for (const [type, field] of Object.entries({ error: "error", unhandledrejection: "reason" })) {
  addEventListener(type, ({ [field]: error }) => {
    // The page throws only plain Errors. The text of any other is the browser's, and is in its console.
    const message = error?.name === "Error" ? error.message : "the page failed unexpectedly: reload it, and your work is kept";
    showToast(capitaliseText(message), { isError: true });
  });
}

getElement("show-help").onclick = () => getElement("help").showModal();
getElement("clear").onclick = () => {
  const counts = `${formatCount(store.pages.size, "page")} and ${formatCount(store.getRetainedItems().length, "structure")}`;
  if (!confirm(`Remove ${counts}, with your corrections, from this browser?`)) return;
  [...store.files.values()].forEach(removeUpload);
  store.clearAll();
};

for (const type of ["statechange", "hashchange"]) addEventListener(type, renderApp);
renderApp();
resumeUploads();

const { version, model } = await api.fetchServerInfo();
getElement("about").textContent = `inkmol ${version}, with the model ${model}`;
// A file chooser matches only the last part of an extension such as .tar.gz.
getElement("file-input").accept = (await api.fetchExtensions()).map((name) => name.slice(name.lastIndexOf("."))).join();
