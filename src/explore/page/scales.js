/**
 * Where a value lies among rising labels, in cells. Outside them, it is one cell past the end.
 * @param {number[]} labels @param {number} value
 */
function placeAmong(labels, value) {
  const after = d3.bisectLeft(labels, value);
  if (labels[after] === value || after === labels.length) return after;
  if (after === 0) return -1;
  const [low, high] = [labels[after - 1], labels[after]];
  if (high === Infinity) return after - 1;
  return after - 1 + (low > 0 ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low));
}

/**
 * Round numbers in a range.
 * @param {Pair} range @param {boolean} byRatio @param {number} most @returns {number[]}
 */
function roundNumbers([low, high], byRatio, most) {
  const decades = Math.log10(high / low);
  if (!byRatio || decades < 0.9) return d3.ticks(low, high, most * 0.7);
  const step = Math.ceil(decades / most);
  const leads = [[1, 2, 5], [1, 3], [1]].find((some) => some.length * decades <= most) || [1];
  return d3
    .range(Math.floor(Math.log10(low)), Math.log10(high) + 1)
    .filter((/** @type {number} */ power) => power % step === 0)
    .flatMap((/** @type {number} */ power) => leads.map((lead) => Number(`${lead}e${power}`)))
    .filter((/** @type {number} */ value) => value >= low * (1 - 1e-9) && value <= high * (1 + 1e-9));
}

/** @param {MapAxis} axis @param {number} cell */
function labelOf(axis, cell) {
  if (axis.texts) return axis.texts[cell].text;
  return axis.numbers ? shownNumber(axis.numbers[cell], axis.units) : "";
}

/**
 * Each label has a cell, so 0 and inf need no place on a scale.
 * @param {MapAxis} axis @param {number} most
 */
function ticksOf(axis, most) {
  const { numbers, entries } = axis;
  const atCell = (/** @type {number} */ place) => ({ place, text: labelOf(axis, place) });
  if (!numbers || numbers.length <= most) return entries.map((_, cell) => atCell(cell));
  const finite = numbers.filter(Number.isFinite);
  const middle = (finite.length - 1) / 2;
  const isEven =
    Math.abs(placeAmong(finite, (finite[0] + finite[finite.length - 1]) / 2) - middle) < 0.05 * finite.length;
  const body = isEven ? finite : finite.filter((value) => value > 0);
  const ends = [0, numbers.length - 1].filter((cell) => !body.includes(numbers[cell])).map(atCell);
  const round = roundNumbers([body[0], body[body.length - 1]], !isEven, most)
    .map((value) => ({ place: placeAmong(numbers, value), text: shownNumber(value, axis.units, 6) }))
    .filter((tick) => ends.every((end) => Math.abs(end.place - tick.place) > (0.5 * numbers.length) / most));
  return [...ends, ...round];
}

/**
 * Gives each value a share of the palette: by ratio where they span a wide range, and by kind for a status.
 * @param {Float64Array} values @param {Quantity} quantity
 * @returns {{share: (value: number) => number, ticks: {share: number, text: string}[]}}
 */
function colourScale(values, quantity) {
  if (quantity.isStatus) {
    const kinds = [...new Set(values)]
      .filter((bits) => bits !== start.bits.infeasible && bits >= 0)
      .sort(d3.ascending);
    const share = (/** @type {number} */ bits) =>
      kinds.includes(bits) ? (kinds.indexOf(bits) + 0.5) / kinds.length : NaN;
    return { share, ticks: kinds.map((bits) => ({ share: share(bits), text: shownValue(bits, quantity) })) };
  }
  let [least, low, high] = [Infinity, Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    least = Math.min(least, value);
    high = Math.max(high, value);
    if (value > 0) low = Math.min(low, value);
  }
  const byRatio = least >= 0 && high > 8 * low && quantity.units !== "1";
  if (!byRatio) low = least;
  const tick = (/** @type {number} */ value, /** @type {number} */ share) => ({
    share,
    text: shownNumber(value, quantity.units, 6),
  });
  // Differences within float32's rounding are not worth drawing.
  if (!(high - low > 1e-5 * Math.abs(high)))
    return {
      share: (value) => (Number.isNaN(value) ? NaN : 0.5),
      ticks: high >= low ? [tick(low, 0.5)] : [],
    };
  const along = byRatio ? Math.log : Number;
  const [from, reach] = [along(low), along(high) - along(low)];
  const share = (/** @type {number} */ value) => Math.min(1, Math.max(0, (along(value) - from) / reach));
  return { share, ticks: roundNumbers([low, high], byRatio, 11).map((value) => tick(value, share(value))) };
}
