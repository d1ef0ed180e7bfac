// DOM utilities. Elements are built from nodes, never from markup, so a file name or a label cannot inject HTML.

const MIN_DRAG_DISTANCE_PX = 6;

let toastTimer;
let hasUndoToast = false;

export const getElement = (id) => document.getElementById(id);

/** Sets `attributes` and appends `children`. A function becomes an event listener, and `false` is skipped. */
export function populateElement(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export const createHtml = (tag, ...content) => populateElement(document.createElement(tag), ...content);
export const createSvg = (tag, ...content) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);

/** Like `replaceChildren`, but a child that stays is not detached, since it may have the focus or a click in progress. */
export function reconcileChildren(parent, children) {
  const retained = new Set(children);
  for (const child of [...parent.children]) if (!retained.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** Caches `createElement(object)` by identity. Stored objects are immutable, so a change creates a new element. */
export function cacheElements(createElement) {
  const cache = new WeakMap();
  return (object) => cache.get(object) ?? cache.set(object, createElement(object)).get(object);
}

/** Returns the position of `event` in the user units of `svg`, clamped to its view box. */
export function getPointerPosition(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const { x: left, width, height } = svg.viewBox.baseVal;
  return { x: Math.min(Math.max(x, 0), left + width), y: Math.min(Math.max(y, 0), height) };
}

/** Calls `onMove` with each position of a drag, and `onEnd` with the last one, or with null after a click or a cancel. */
export function trackDrag(svg, downEvent, onMove, onEnd) {
  const controller = new AbortController();
  const addListener = (type, listener) => addEventListener(type, listener, { signal: controller.signal });
  let position = null;
  addListener("pointermove", (event) => {
    const distance = Math.hypot(event.clientX - downEvent.clientX, event.clientY - downEvent.clientY);
    if (position || distance > MIN_DRAG_DISTANCE_PX) onMove((position = getPointerPosition(svg, event)));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addListener(type, () => {
      controller.abort();
      onEnd(type === "pointerup" ? position : null);
    });
  }
}

/** `action` is { name, run }, a button that also hides the toast. */
export function showToast(text, { isError, isLong, isPersistent, action } = {}) {
  const toast = Object.assign(getElement("toast"), { className: isError ? "error" : "", hidden: false });
  const click = () => {
    toast.hidden = true;
    action.run?.();
  };
  toast.replaceChildren(text, ...(action ? [createHtml("button", { click }, action.name)] : []));
  hasUndoToast = Boolean(action?.run);
  clearTimeout(toastTimer);
  if (!isPersistent) toastTimer = setTimeout(() => (toast.hidden = true), isError || isLong || action ? 6000 : 2000);
}

/** A later change makes the toast's entry no longer the one to undo. */
export function hideUndoToast() {
  if (hasUndoToast) getElement("toast").hidden = true;
}

export function copyText(text, name) {
  // Unlike navigator.clipboard, execCommand also works outside a secure context: plain HTTP to another machine.
  const textArea = document.body.appendChild(createHtml("textarea", { class: "offscreen" }, text));
  textArea.select();
  const isCopied = document.execCommand("copy");
  textArea.remove();
  showToast(isCopied ? `${name} copied` : "The browser did not allow copying", { isError: !isCopied });
}
