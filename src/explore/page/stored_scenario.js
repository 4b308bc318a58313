// What a cube holds at one of its points.

/** @param {StoredCube} cube @param {StoredAxis[]} axes @param {number[]} point */
function storedCalls(cube, axes, point) {
  if (!cube.file) return { command: "", python: "" };
  const named = axes.filter((axis) => !axis.about.isOwn);
  const label = (/** @type {StoredAxis} */ axis) => axis.exactly(point[axis.number]);
  const quoted = JSON.stringify;
  const swaps = named
    .filter(({ about }) => about.isSecondLabel)
    .map(({ about }) => `.swap_dims({${quoted(about.dimension)}: ${quoted(about.name)}})`);
  const labels = named.map(
    (axis) =>
      `${quoted(axis.about.isSecondLabel ? axis.about.name : axis.about.dimension)}: ${label(axis).python}`,
  );
  return {
    command: [
      `isoflop show ${cube.shell}`,
      ...named.map((axis) => `--at ${axis.about.shell}${label(axis).shell}`),
    ].join(" "),
    python: `xarray.open_dataset(${quoted(cube.file)})${swaps.join("")}.sel({${labels.join(", ")}})`,
  };
}

/**
 * @param {StoredQuantity} landscape @param {number[]} sizes @param {number[]} quantiles
 * @param {(name: string) => number[]} valuesOf
 * @returns {Profile}
 */
function storedProfile(landscape, sizes, quantiles, valuesOf) {
  const objective = landscape.name === "loss" ? "best_loss" : "total_compute";
  /** @param {number[]} values @returns {Pair | undefined} */
  const ends = (values) =>
    values.length > 1 && values.every(Number.isFinite) ? [values[0], values[values.length - 1]] : undefined;
  const best = ends([...valuesOf("best_params"), ...valuesOf(objective)]);
  const near = sizes.map((size) => !best || (size > best[0] / 20 && size < best[0] * 20));
  const isShown = (/** @type {number} */ _, /** @type {number} */ i) =>
    near[i] || near.filter(Boolean).length < 5;
  const [shares, spread, reach] = [
    quantiles,
    valuesOf("best_params_quantile"),
    valuesOf(`${objective}_quantile`),
  ].map(ends);
  return {
    title: landscape.name === "loss" ? "Loss (nats/token)" : "Cost (FLOP)",
    units: landscape.units,
    sizes: sizes.filter(isShown),
    values: valuesOf(landscape.name).filter(isShown),
    best,
    band: ends([...valuesOf("params_low"), ...valuesOf("params_high")]),
    spread: shares && spread && reach && { quantiles: shares, sizes: spread, values: reach },
  };
}

/**
 * @param {StoredCube} cube @param {StoredAxis[]} axes @param {number[][]} places @param {Float64Array[]} arrays
 * @returns {Scenario}
 */
function storedScenario(cube, axes, places, arrays) {
  const point = places.map((along) => along[0]);
  const labelsOf = (/** @type {string} */ name) =>
    axes.flatMap(({ about, numbers, number }) =>
      about.name === name && numbers ? places[number].map((place) => numbers[place]) : [],
    );
  const valuesOf = (/** @type {string} */ name) =>
    cube.quantities.flatMap((one) =>
      one.name === name ? Array.from(arrays[one.variable], (value) => value * one.factor) : [],
    );
  const shown = (/** @type {StoredQuantity} */ one) =>
    valuesOf(one.name).map((value) => shownValue(value, one));

  const phrases = axes
    .filter(({ about }) => !about.isOwn || about.name === "draw")
    .map((axis) => axis.phrase(point[axis.number]));
  const listed = cube.quantities.filter((one) => !one.isLandscape);
  const quantiles = labelsOf("quantile");
  const spread = listed.filter((one) =>
    one.dimensions.some((dimension) => axes[dimension].about.name === "quantile"),
  );
  /** @type {Part[]} */
  const parts = [
    { kind: "title", rows: [[`Stored for ${[...phrases, ...cube.fixed].join(", ")}`]] },
    {
      kind: "facts",
      rows: listed.filter((one) => !spread.includes(one)).map((one) => [one.words, shown(one).join(", ")]),
    },
  ];
  if (spread.length > 0) {
    const rows = spread.map((one) => [
      one.words.split(",")[0],
      ...shown(one).map((text) => text.split(" ")[0]),
    ]);
    parts.push({ kind: "heading", rows: [["Over the law's draws"]] });
    parts.push({
      kind: "table",
      rows: [["", ...quantiles.map((share) => `${plainNumber(100 * share)}%`)], ...rows],
    });
  }
  if (arrays[cube.marks][0] & start.bits.extrapolated)
    parts.push({
      kind: "paragraph",
      rows: [["This extrapolates: it lies far outside the runs that the law was fitted on."]],
    });
  const landscape = cube.quantities.find((one) => one.isLandscape);
  const sizes = labelsOf("params");
  const profile =
    landscape && sizes.length > 1 ? storedProfile(landscape, sizes, quantiles, valuesOf) : undefined;
  return { parts, profile, ...storedCalls(cube, axes, point) };
}
