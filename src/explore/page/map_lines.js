// Contours and outlines of a map. Points are in cells, whose edges are at whole numbers.

/** @typedef {{width: number, height: number, values: Float64Array}} Grid */

/** @param {Grid} grid @param {number} level @returns {Pair[][]} */
function ringsAbove(grid, level) {
  return d3.contours().size([grid.width, grid.height]).contour(grid.values, level).coordinates.flat();
}

/**
 * Rings also run along the border and round the cells that have no value, where they are no contour.
 * @param {Grid} grid @param {Pair} point
 */
function isInside({ width, height, values }, [x, y]) {
  if (!(x > 0 && x < width && y > 0 && y < height)) return false;
  const hasValue = (/** @type {number} */ across, /** @type {number} */ up) =>
    !Number.isNaN(values[Math.floor(y + up) * width + Math.floor(x + across)]);
  return [-0.49, 0.49].every((step) => hasValue(step, 0) && hasValue(0, step));
}

/**
 * Those with room between them. Contours that run together could not be told apart.
 * @template {{share: number}} Level
 * @param {Level[]} levels @param {Float64Array} shares
 */
function spacedLevels(levels, shares) {
  let last = -1;
  return levels.filter(({ share }) => {
    let below = 0;
    for (let at = 0; at < shares.length; ++at) if (shares[at] < share) below += 1 / shares.length;
    if (below - last < 0.015) return false;
    last = below;
    return true;
  });
}

/**
 * The mean of each cell and its neighbours along one direction.
 * @param {Grid} grid @param {boolean} across @returns {Grid}
 */
function blurred(grid, across) {
  const { width, height, values } = grid;
  const [stride, length] = across ? [1, width] : [width, height];
  const smooth = values.slice();
  for (let line = 0; line < values.length / length; ++line) {
    const first = across ? line * width : line;
    for (let at = first + stride; at < first + (length - 1) * stride; at += stride)
      smooth[at] = (values[at - stride] + values[at] + values[at + stride]) / 3;
  }
  return { ...grid, values: smooth };
}

/**
 * The outline of the cells that have a bit: smooth on a fine map, and along the cells' edges on a coarse one.
 * @param {View} view @param {number} bit @returns {Pair[][]}
 */
function outlineOf(view, bit) {
  const [columns, rows] = [view.x.entries.length, view.y.entries.length];
  const values = view.marks.map((marks) => (marks & bit ? 1 : 0));
  if (!values.includes(1)) return [];
  if (Math.min(columns, rows) >= 40) {
    const smooth = [true, false, true, false].reduce(blurred, { width: columns, height: rows, values });
    return ringsAbove(smooth, 0.5);
  }
  const [across, up] = [Math.ceil(200 / columns), Math.ceil(200 / rows)];
  const width = columns * across;
  const fine = new Float64Array(width * rows * up).map(
    (_, at) => values[Math.floor(at / width / up) * columns + Math.floor((at % width) / across)],
  );
  return ringsAbove({ width, height: rows * up, values: fine }, 0.5).map((ring) =>
    ring.map(([x, y]) => /** @type {Pair} */ ([x / across, y / up])),
  );
}

/** Finds room for labels, in pixels, so that none covers another. */
class LabelRoom {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.middle = [width / 2, height / 2];
    /** @type {{x: number, y: number, reach: number}[]} */
    this.taken = [];
  }

  /**
   * The free point that is nearest to the middle.
   * @param {Pair[]} points @param {string} text
   */
  take(points, text) {
    const reach = 3.6 * text.length + 6;
    const [across, up] = this.middle;
    const free = points.filter(
      ([x, y]) =>
        Math.abs(x - across) < across - reach &&
        Math.abs(y - up) < up - 10 &&
        this.taken.every(
          (other) => Math.abs(x - other.x) > reach + other.reach || Math.abs(y - other.y) > 20,
        ),
    );
    const distance = (/** @type {Pair} */ [x, y]) => Math.hypot(x / across - 1, y / up - 1);
    const best =
      free[d3.scan(free, (/** @type {Pair} */ a, /** @type {Pair} */ b) => distance(a) - distance(b))];
    if (best) this.taken.push({ x: best[0], y: best[1], reach });
    return best;
  }
}
