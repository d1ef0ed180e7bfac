// Renders and hit-tests the OverlayShapes of schema.py. A shape is an atom or a bond; `overlay.unit` is the bond length.

import { createSvg } from "./dom.js";

const ATOM_HIT_RADIUS_BONDS = 0.27;
const BOND_HIT_RADIUS_BONDS = 0.22;
const KEYPOINT_RADII_BONDS = { circle: 0.5, attachment: 0.12 };
const BRACKET_SYMBOLS = { open: "[", close: "]" };

export const isAtom = (shape) => "point" in shape;

export function getCentre(shape) {
  if (isAtom(shape)) return { x: shape.x, y: shape.y };
  const [[x0, y0], [x1, y1]] = shape.ends;
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2 };
}

function computeDistance(shape, { x, y }) {
  if (isAtom(shape)) return Math.min(...[shape, ...shape.letters].map((point) => Math.hypot(point.x - x, point.y - y)));
  const [[x0, y0], [x1, y1]] = shape.ends;
  const projection = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1);
  const fraction = Math.min(Math.max(projection, 0), 1);
  return Math.hypot(x0 + fraction * (x1 - x0) - x, y0 + fraction * (y1 - y0) - y);
}

function findNearest(shapes, position, maxDistance) {
  const candidates = shapes.filter((shape) => computeDistance(shape, position) < maxDistance);
  return candidates.sort((a, b) => computeDistance(a, position) - computeDistance(b, position))[0];
}

export const findAtom = (overlay, position) => findNearest(overlay.atoms, position, ATOM_HIT_RADIUS_BONDS * overlay.unit);
export const findBond = (overlay, position) => findNearest(overlay.bonds, position, BOND_HIT_RADIUS_BONDS * overlay.unit);
export const findShape = (overlay, position) => findAtom(overlay, position) ?? findBond(overlay, position);

/** Returns a translucent stroke along a bond, or through the characters of an atom. */
export function createHighlight(overlay, shape, className) {
  const points = isAtom(shape) ? (shape.letters.length ? shape.letters : [shape]).map(({ x, y }) => [x, y]) : shape.ends;
  const width = (isAtom(shape) ? 0.62 : 0.34) * overlay.unit;
  const attributes = { class: `highlight ${className}`, points: [points[0], ...points].join(" "), "stroke-width": width };
  return createSvg("polyline", attributes);
}

/** Returns the highlights of the uncertain shapes and regions, and of the `selected` one. */
export function createHighlights(overlay, selected) {
  const uncertain = [...overlay.bonds, ...overlay.atoms].filter((shape) => shape.is_doubtful && shape !== selected);
  const group = createSvg("g", { class: "warnings" }, ...uncertain.map((shape) => createHighlight(overlay, shape, "warning")));
  for (const [x, y, width, height] of overlay.regions ?? []) {
    group.append(createSvg("rect", { class: "region", x, y, width, height, rx: overlay.unit / 3 }));
  }
  return selected ? [group, createHighlight(overlay, selected, "selected")] : [group];
}

function createCharacter({ x, y, symbol, script }, fontSize) {
  // (x, y) is the centre of the glyph's ink, whereas SVG positions text by its baseline.
  const dy = /[acemnorsuvwxz]/.test(symbol) ? "0.26em" : /[gpqy,]/.test(symbol) ? "0.15em" : "0.36em";
  return createSvg("text", { x, y, dy, "font-size": script === "base" ? fontSize : 0.72 * fontSize }, symbol);
}

function createAtom(overlay, { x, y, text, letters, is_ignored }) {
  const characters = letters.map((character) => createCharacter(character, overlay.letter_size));
  if (characters.length) return createSvg("g", { class: is_ignored && "ignored" }, ...characters);
  if (text in BRACKET_SYMBOLS) {
    return createCharacter({ x, y, symbol: BRACKET_SYMBOLS[text], script: "base" }, overlay.letter_size);
  }
  return createSvg("circle", { cx: x, cy: y, r: (KEYPOINT_RADII_BONDS[text] ?? 0.008) * overlay.unit, class: text });
}

export function createDrawing(overlay) {
  const bonds = overlay.bonds.map(({ path }) => createSvg("path", { d: path, class: path.endsWith("Z") && "filled" }));
  const atoms = overlay.atoms.map((atom) => createAtom(overlay, atom));
  return createSvg("g", { class: "drawing", "stroke-width": overlay.unit / 24 }, ...bonds, ...atoms);
}
