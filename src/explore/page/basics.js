/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Start} */
const start = JSON.parse(byId("start").textContent || "");

/**
 * Strings among the children go in as text, never as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** An entry that is at fault, and the key that it was given for. */
class Refusal extends Error {
  /** @param {string} message @param {string} key */
  constructor(message, key) {
    super(message);
    this.key = key;
  }
}

/** @param {Packed} packed @returns {Strided} */
function unpack(packed) {
  const letters = atob(packed.data);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; ++i) bytes[i] = letters.charCodeAt(i);
  const Type = { 1: Uint8Array, 4: Float32Array, 8: Float64Array }[packed.bytes];
  return { values: new Type(bytes.buffer), strides: packed.strides };
}

/**
 * The values at every combination of some places along each dimension, the last varying fastest.
 * @param {Strided} array @param {number[][]} places @param {number[]} order The dimensions to walk.
 */
function gather(array, places, order, factor = 1) {
  const held = places.map((along, dimension) =>
    order.includes(dimension) ? 0 : along[0] * array.strides[dimension],
  );
  const values = new Float64Array(order.reduce((size, dimension) => size * places[dimension].length, 1));
  let filled = 0;
  const walk = (/** @type {number} */ depth, /** @type {number} */ offset) => {
    if (depth === order.length) values[filled++] = array.values[offset] * factor;
    else
      for (const place of places[order[depth]]) walk(depth + 1, offset + place * array.strides[order[depth]]);
  };
  walk(0, d3.sum(held));
  return values;
}

const pageId = Math.random().toString(36).slice(2);

/**
 * Asks the program that served this page. It drops a request with a signal when a newer one comes.
 * @param {string} question @param {State} query @param {AbortSignal} [signal]
 */
async function ask(question, query, signal, lane = question) {
  const token = new URLSearchParams(location.search).get("token") || "";
  const parameters = new URLSearchParams({ ...query, token, lane: signal ? pageId + lane : "" });
  const response = await fetch(`${question}?${parameters}`, { signal }).catch(() => null);
  if (!response) throw new Refusal("isoflop has stopped; start it again, and open the new address", "page");
  const answer = await response.json().catch(() => ({ error: "that is too long", option: "" }));
  if (answer.error) throw new Refusal(answer.error, response.status === 403 ? "page" : answer.option);
  return answer;
}
