// Everything is styled by attributes, so that a saved picture looks the same.

const ink = "#1c2026";

/** @param {any} parent @param {string} tag @param {Record<string, string | number>} attributes */
function draw(parent, tag, attributes) {
  const made = parent.append(tag);
  for (const [name, value] of Object.entries(attributes)) made.attr(name, value);
  return made;
}

/** @param {any} parent @param {string} text @param {Pair} at @param {Record<string, string | number>} attributes */
function drawText(parent, text, [x, y], attributes = {}) {
  return draw(parent, "text", { x, y, dy: "0.35em", fill: ink, "font-size": 12, ...attributes }).text(text);
}

/**
 * @param {any} parent @param {"Bottom" | "Left" | "Right"} side @param {Pair} origin
 * @param {{at: number, text: string}[]} ticks Along the axis, in pixels.
 */
function drawAxis(parent, side, origin, ticks) {
  const axis = d3[`axis${side}`](d3.scaleIdentity())
    .tickValues(ticks.map((tick) => tick.at))
    .tickFormat((/** @type {number} */ _, /** @type {number} */ i) => ticks[i].text)
    .tickSizeInner(4);
  const drawn = draw(parent, "g", { transform: `translate(${origin})`, color: ink }).call(axis);
  drawn.attr("font-size", 12).attr("font-family", null).select(".domain").remove();
}

/** @param {any} parent @param {string} across @param {string} up @param {Pair} size @param {number} left */
function drawAxisTitles(parent, across, up, [width, height], left) {
  drawText(parent, across, [width / 2, height + 32], { "text-anchor": "middle" });
  drawText(parent, up, [-height / 2, 9 - left], { "text-anchor": "middle", transform: "rotate(-90)" });
}

/**
 * What margins leave of a length. A frame that is hidden, as in a notebook's other tab, has none at all.
 * @param {number} length @param {number} margins
 */
const roomIn = (length, margins) => Math.max(60, length - margins);

/**
 * About how wide the longest of some texts is, in pixels.
 * @param {{text: string}[]} labels
 */
const widthOf = (labels) => Math.min(170, 7 * Math.max(0, ...labels.map((label) => label.text.length)));
