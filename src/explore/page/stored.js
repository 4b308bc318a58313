/** @type {MapAxis} Stands in where a cube has too few axes for a map. */
const noAxis = {
  key: "",
  words: "",
  title: "",
  units: "",
  heading: "",
  numbers: null,
  texts: null,
  entries: [""],
  place: 0,
};

/**
 * @param {StoredCube} cube @param {StoredAxis[]} axes @param {StoredAxis[]} mappable @param {StoredAxis[]} drawn
 * @param {StoredQuantity} quantity @param {State} state
 * @returns {Control[]}
 */
function storedControls(cube, axes, mappable, drawn, quantity, state) {
  /** @param {string} key @param {string} words @param {string} group @param {Partial<Control>} rest @returns {Control} */
  const control = (key, words, group, rest) => ({
    key,
    words,
    group,
    help: "",
    value: state[key] || "",
    ...rest,
  });
  const mapControls = drawn.flatMap(({ about, entries, numbers }, direction) => {
    const offered = mappable.filter((axis) => direction === 0 || axis !== drawn[0]);
    const choices = offered.map((axis) => ({ value: axis.about.name, words: axis.about.words }));
    const ends = [
      control(`from.${about.name}`, "from", "axes", { blank: entries[0] }),
      control(`to.${about.name}`, "to", "axes", { blank: entries[entries.length - 1] }),
    ];
    return [
      control("xy"[direction], ["Across", "Up"][direction], "axes", { choices }),
      ...(numbers ? ends : []),
    ];
  });
  const sliders = axes
    .filter(
      (axis) => axis.entries.length > 1 && (!axis.about.isOwn || quantity.dimensions.includes(axis.number)),
    )
    .map((axis) => {
      const choices = axis.numbers ? undefined : axis.entries.map((value) => ({ value, words: value }));
      const stops = axis.numbers ? axis.entries : undefined;
      return control(axis.key, axis.about.words, "Scenario", {
        help: axis.about.title,
        choices,
        stops,
        stop: axis.placeIn(state),
      });
    });
  const choices = cube.quantities.map((one) => ({ value: one.name, words: one.title }));
  return [control("variable", "Show", "map", { choices }), ...mapControls, ...sliders];
}

/**
 * A cube's stored values, from the page itself or a slice at a time.
 * @param {StoredCube} cube @returns {Source}
 */
function storedSource(cube) {
  const axes = cube.dimensions.map((about, number) => new StoredAxis(about, number));
  const held = cube.arrays && cube.arrays.map(unpack);

  /**
   * @param {number[]} variables @param {number[][]} places @param {(array: Strided) => number[]} orderOf
   * @param {string} lane @param {AbortSignal} [signal]
   * @returns {Promise<Float64Array[]>}
   */
  async function read(variables, places, orderOf, lane, signal) {
    if (held) return variables.map((number) => gather(held[number], places, orderOf(held[number])));
    const query = Object.fromEntries([
      ["variables", variables.join()],
      ...places.map((along, dimension) => [dimension, along.join()]),
    ]);
    const all = places.map((along) => d3.range(along.length));
    const arrays = (await ask("values", query, signal, lane)).map(unpack);
    return arrays.map((/** @type {Strided} */ array) => gather(array, all, orderOf(array)));
  }

  const axesOf = (/** @type {StoredQuantity} */ { dimensions }) =>
    axes.filter((axis) => axis.entries.length > 1 && dimensions.includes(axis.number));

  /** Those that the state names, or else the longest, and the first that has numbers goes across. */
  const chooseAxes = (/** @type {State} */ state, /** @type {StoredAxis[]} */ mappable) => {
    const longest = [...mappable].sort((a, b) => b.entries.length - a.entries.length).slice(0, 2);
    const usual = mappable
      .filter((axis) => longest.includes(axis))
      .sort((a, b) => Number(!a.numbers) - Number(!b.numbers));
    const x = mappable.find((axis) => axis.about.name === state.x) || usual[0];
    const y =
      mappable.find((axis) => axis.about.name === state.y && axis !== x) || usual.find((axis) => axis !== x);
    return /** @type {StoredAxis[]} */ ([x, y].filter(Boolean));
  };

  return {
    about: `The stored values of ${cube.file || "a study"}. Move a slider, or click the map.`,
    start: {},
    pins: [],
    async view(asked, signal) {
      const [first] = cube.quantities;
      const usual = (axesOf(first).length < 2 && cube.quantities.find((one) => one.isLandscape)) || first;
      const quantity = cube.quantities.find((one) => one.name === asked.variable) || usual;
      const mappable = axesOf(quantity);
      const drawn = chooseAxes(asked, mappable);
      /** @type {State} */
      const state = { ...asked, variable: quantity.name };
      for (const axis of axes) state[axis.key] = axis.entries[axis.placeIn(asked)];
      drawn.forEach((axis, direction) => (state["xy"[direction]] = axis.about.name));

      const places = axes.map((axis) =>
        drawn.includes(axis) ? axis.drawnPlaces(state) : [axis.placeIn(state)],
      );
      const order = drawn.map((axis) => axis.number).reverse();
      const [values, marks] = await read([quantity.variable, cube.marks], places, () => order, "map", signal);
      const [x = noAxis, y = noAxis] = drawn.map((axis) =>
        axis.drawn(places[axis.number], axis.placeIn(state)),
      );
      const controls = storedControls(cube, axes, mappable, drawn, quantity, state);
      return {
        state,
        controls,
        quantity,
        x,
        y,
        values: values.map((value) => value * quantity.factor),
        marks,
      };
    },
    async scenario(state, signal) {
      const isWhole = (/** @type {StoredAxis} */ axis) => axis.about.isOwn && axis.about.name !== "draw";
      const places = axes.map((axis) => (isWhole(axis) ? axis.drawnPlaces({}) : [axis.placeIn(state)]));
      const orderOf = (/** @type {Strided} */ array) =>
        array.strides.flatMap((stride, dimension) => (stride ? [dimension] : []));
      return storedScenario(
        cube,
        axes,
        places,
        await read(d3.range(cube.marks + 1), places, orderOf, "scenario", signal),
      );
    },
  };
}
