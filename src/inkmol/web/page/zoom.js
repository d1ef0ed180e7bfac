// Zooms the editor's panes and the page. The viewports of one view scroll together.

const ZOOM_FACTOR = 1.5;
const MAX_ZOOM = 8;

const zooms = new Map(); // by view

/** `stepCount` is positive to zoom in, negative to zoom out, and 0 to fit. The centre of the viewport stays fixed. */
export function zoomView(view, stepCount) {
  const previous = zooms.get(view) ?? 1;
  const zoom = stepCount ? Math.min(Math.max(previous * ZOOM_FACTOR ** stepCount, 1), MAX_ZOOM) : 1;
  const viewports = [...view.querySelectorAll(".viewport")];
  const [{ scrollLeft, scrollTop, clientWidth, clientHeight }] = viewports;
  const scaleOffset = (offset, size) => ((offset + size / 2) * zoom) / previous - size / 2;
  zooms.set(view, zoom);
  view.style.setProperty("--zoom", zoom);
  for (const viewport of viewports) viewport.scrollTo(scaleOffset(scrollLeft, clientWidth), scaleOffset(scrollTop, clientHeight));
}

for (const button of document.querySelectorAll("[data-zoom]")) {
  button.onclick = () => zoomView(button.closest("main"), Number(button.dataset.zoom));
}
for (const viewport of document.querySelectorAll(".viewport")) {
  const view = viewport.closest("main");
  viewport.onscroll = () => {
    for (const other of view.querySelectorAll(".viewport")) {
      if (other !== viewport && viewport.matches(":hover")) other.scrollTo(viewport.scrollLeft, viewport.scrollTop);
    }
  };
  viewport.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    if (event.deltaY) zoomView(view, -event.deltaY / 100);
  };
}
