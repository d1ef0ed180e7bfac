// The view of the reactions. They are not stored: the server derives them from the structures as they are now.

import * as api from "./api.js";
import { copyText, createHtml, createSvg, getElement } from "./dom.js";
import { capitaliseText, formatCount, formatLabel, formatPageName, formatRecordStatus } from "./format.js";
import * as store from "./store.js";

const CROP_MARGIN_FRACTION = 0.02;

let renderedInputs = []; // the stored pages and items that the view was built from
let isLoading = false;

/** Returns { fileId, pages } for each file that has an arrow, where `pages` are the StoredPages of schema.py. */
export async function buildDocuments(hasImages) {
  const itemsByPage = Map.groupBy(store.getRetainedItems(), ({ pageId }) => pageId);
  const buildPage = async (page) => ({
    revisions: (itemsByPage.get(page.id) ?? []).map((item) => api.toRevisionRequest(store.getRevision(item))),
    content: await store.loadPageContent(page),
    picture: hasImages && page.has_arrows ? await store.loadPageImage(page) : null,
  });
  const files = [...Map.groupBy(store.getPages(), ({ fileId }) => fileId)].filter(([, pages]) => pages.some((page) => page.has_arrows));
  return Promise.all(files.map(async ([fileId, pages]) => ({ fileId, pages: await Promise.all(pages.map(buildPage)) })));
}

function createCrop(page, href, [x, y, width, height]) {
  const [scaleX, scaleY] = page.scale;
  const margin = CROP_MARGIN_FRACTION * width * scaleX;
  const [left, top, cropWidth, cropHeight] = [x * scaleX - margin, y * scaleY - margin, width * scaleX + 2 * margin, height * scaleY + 2 * margin];
  const size = { width: cropWidth, height: cropHeight };
  // The inner element clips the page to the box, whatever the aspect ratio of the outer one.
  const image = createSvg("image", { href, class: "line-art", width: page.width, height: page.height });
  const crop = createSvg("svg", { viewBox: `${left} ${top} ${cropWidth} ${cropHeight}`, ...size }, image);
  return createSvg("svg", { viewBox: `0 0 ${cropWidth} ${cropHeight}`, role: "img", "aria-label": "The reaction on its page" }, crop);
}

function createCard(page, image, { record, box, depiction, locations }) {
  const findItem = ([number, index]) =>
    store.getPageItems({ id: store.getLocationId(page.fileId, number) }).find((item) => store.getRecord(item).index === index);
  const links = locations.map(findItem).filter(Boolean).map((item) => createHtml("a", { href: `#${item.id}` }, formatLabel(item)));
  const title = [record.reactants, record.products].map((side) => side.map(({ label }) => label || "…").join(" + ")).join(" → ");
  const createField = (name, ...content) => (content[0] ? [createHtml("dt", {}, name), createHtml("dd", {}, ...content)] : []);
  const copyButton = createHtml("button", { click: () => copyText(record.reaction_smiles, "Reaction SMILES") }, "Copy");
  const chip = createHtml("span", { class: `chip ${record.status}` }, formatRecordStatus(record));
  return createHtml(
    "li",
    { class: "panel reaction" },
    createHtml("h3", {}, chip, title, record.parent && createHtml("small", {}, "derived from a generic reaction"), createHtml("a", { href: `#${page.id}` }, formatPageName(page))),
    record.message && createHtml("p", {}, `${capitaliseText(record.message)}.`),
    createHtml("figure", {}, box && createCrop(page, image, box), depiction && createHtml("img", { src: depiction, alt: "The reading", class: "line-art" })),
    createHtml(
      "dl",
      {},
      ...createField("Conditions", record.conditions),
      ...createField("Yield", record.yield),
      ...createField("SMILES", record.reaction_smiles && createHtml("code", {}, record.reaction_smiles), copyButton),
      ...createField("Structures", ...links),
    ),
  );
}

async function loadCards() {
  const cards = [];
  for (const { fileId, pages } of await buildDocuments(false)) {
    for (const [number, reactions] of Map.groupBy(await api.fetchReactions(pages), ({ record }) => record.page)) {
      const page = store.pages.get(store.getLocationId(fileId, number));
      const image = page && (await store.loadPageImage(page));
      if (page) cards.push(...reactions.map((reaction) => createCard(page, image, reaction)));
    }
  }
  return cards;
}

export async function renderReactions() {
  const inputs = [...store.pages.values(), ...store.items.values()];
  if (isLoading || (inputs.length === renderedInputs.length && inputs.every((input, index) => input === renderedInputs[index]))) return;
  isLoading = true;
  getElement("reactions-title").textContent = "Finding reactions…";
  try {
    const cards = await loadCards();
    getElement("reactions-title").textContent = cards.length ? formatCount(cards.length, "reaction") : "No reaction was found";
    getElement("reaction-list").replaceChildren(...cards);
    renderedInputs = inputs;
  } catch (error) {
    getElement("reactions-title").textContent = capitaliseText(error.message);
    getElement("reaction-list").replaceChildren();
    renderedInputs = [];
    return;
  } finally {
    isLoading = false;
  }
  store.notifyStateChange(); // pages may have arrived meanwhile
}
