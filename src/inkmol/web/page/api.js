// The client of the HTTP API. A failed request throws an Error with the server's message and HTTP `status`,
// and with the `field` of the form that can make an upload succeed.

import { getElement } from "./dom.js";

const MAX_ATTEMPT_COUNT = 20; // while the server is busy
const tokenDialog = getElement("token-dialog");

// The fragment is never sent to a server. It is removed from the address so that a copied link omits the token.
const linkToken = new URLSearchParams(location.hash.slice(1)).get("token");
if (linkToken) {
  localStorage.setItem("token", linkToken);
  history.replaceState(null, "", location.pathname);
}

// Saved on `submit`, because `close` fires later and a request in between would lack the token.
tokenDialog.addEventListener("submit", () => localStorage.setItem("token", getElement("token").value.trim()));

async function promptForToken(rejectedToken) {
  if (localStorage.getItem("token") !== rejectedToken) return; // it was replaced while the request was in flight
  tokenDialog.showModal();
  await new Promise((resolve) => tokenDialog.addEventListener("close", resolve, { once: true }));
}

function rethrowConnectionError(error) {
  throw error.name === "AbortError" ? error : new Error("the server does not answer: is inkmol serve running?");
}

async function sendRequest(path, options = {}) {
  for (let attempt = 1; ; attempt++) {
    const token = localStorage.getItem("token");
    const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`api/${path}`, { ...options, headers }).catch(rethrowConnectionError);
    if (response.ok) return response;
    const { status, statusText } = response;
    if (status === 401) await promptForToken(token);
    else if (status === 503 && attempt < MAX_ATTEMPT_COUNT) await new Promise((resolve) => setTimeout(resolve, 1000));
    else {
      const { detail = statusText } = await response.json().catch(() => ({}));
      throw Object.assign(new Error(detail), { status, field: response.headers.get("Inkmol-Field") });
    }
  }
}

const postJson = (path, body) =>
  sendRequest(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
const callRoute = async (path, body) => (await postJson(path, body)).json();
export const toRevisionRequest = ({ record, drawing, state, enumeration }) => ({ record, drawing, state, enumeration });
const toItemRequest = (picture, revision) => ({ picture, revision: toRevisionRequest(revision) });

export const fetchServerInfo = async () => (await sendRequest("about")).json();
export const fetchAlternatives = (image, revision) => callRoute("alternatives", toItemRequest(image, revision));
export const fetchExtensions = async () => (await sendRequest("extensions")).json();
export const fetchReactions = (pages) => callRoute("reactions", { pages });
export const joinCompounds = (scaffold, compounds) =>
  callRoute("join", { scaffold: toRevisionRequest(scaffold), compounds: compounds.map(toRevisionRequest) });
export const readBox = (boxRequest) => callRoute("box", boxRequest);
export const rotateItem = (image, revision) => callRoute("rotate", toItemRequest(image, revision));
export const correctItem = (image, revision, edit) =>
  callRoute("correct", { ...toItemRequest("text" in edit ? image : null, revision), edit });

async function requestExport(path, body) {
  const response = await postJson(`export/${path}`, body);
  const [, fileName] = response.headers.get("Content-Disposition").match(/"(.*)"/);
  const omissions = decodeURIComponent(response.headers.get("Inkmol-Omissions") ?? "");
  return { file: new File([await response.blob()], fileName), omissions };
}

/** Returns { file, omissions } in `format`. Each of `items` is [image, revision]. */
export const exportItems = (format, items) => requestExport(format, { items: items.map((item) => toItemRequest(...item)) });
export const exportReactions = (format, documents) => requestExport(`reactions/${format}`, { documents });

/** A field whose value is an array is repeated. */
function postForm(path, fields, signal) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) for (const value of [values].flat()) body.append(name, value);
  return sendRequest(path, { method: "POST", body, signal });
}

export const unpackArchive = async (file, password, signal) => (await postForm("unpack", { file, password }, signal)).json();

/** Uploads `file` with the form `fields`, and yields each page as the server finishes it. */
export async function* readPages(file, fields, signal) {
  const response = await postForm("pages", { file, ...fields }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = "";
  for (let chunk; !(chunk = await reader.read().catch(rethrowConnectionError)).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}
