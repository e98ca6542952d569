// Redraws a picture by replacing only the shapes that changed, which in one step are few.

/** @typedef {{ svg: SVGSVGElement, shapes: Map<string, Element[]> }} Drawing */

/** @type {WeakMap<Element, Drawing>} */
const drawings = new WeakMap();

/**
 * @param {Element} holder
 * @param {string} markup SVG with its opening tag, each shape and its closing tag on a line each.
 */
export function redraw(holder, markup) {
  const [opening, ...lines] = markup.split("\n").slice(0, -1);
  if (!opening) {
    drawings.delete(holder);
    return holder.replaceChildren();
  }
  const old = drawings.get(holder);
  const kept = lines.map((line) => old?.shapes.get(line)?.shift());
  const parser = document.createElement("template");
  parser.innerHTML = `${opening}${lines.filter((_, index) => !kept[index]).join("")}</svg>`;
  const parsed = /** @type {SVGSVGElement} */ (parser.content.firstElementChild);
  const fresh = [...parsed.children].reverse();

  const svg = old?.svg ?? holder.appendChild(/** @type {SVGSVGElement} */ (parsed.cloneNode()));
  for (const { name, value } of parsed.attributes) {
    if (svg.getAttribute(name) !== value) svg.setAttribute(name, value);
  }
  for (const unused of old?.shapes.values() ?? []) for (const shape of unused) shape.remove();

  /** @type {Drawing["shapes"]} */
  const shapes = new Map();
  let next = svg.firstElementChild;
  lines.forEach((line, index) => {
    const shape = kept[index] ?? fresh.pop();
    if (!shape) return;
    if (shape === next) next = shape.nextElementSibling;
    else svg.insertBefore(shape, next);
    if (!shapes.get(line)?.push(shape)) shapes.set(line, [shape]);
  });
  drawings.set(holder, { svg, shapes });
}
