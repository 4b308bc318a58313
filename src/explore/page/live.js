/**
 * Scenarios that the program solves as they are asked for.
 * @param {NonNullable<Start["live"]>} live @returns {Source}
 */
function liveSource(live) {
  /** @param {MapAxis & {numbers: Packed, chosen: number | null}} axis @returns {MapAxis} */
  function axisOf(axis) {
    const numbers = Array.from(unpack(axis.numbers).values);
    return {
      ...axis,
      numbers,
      texts: null,
      place: axis.chosen === null ? null : placeAmong(numbers, axis.chosen),
    };
  }

  return {
    about: "Move a slider, type a value such as 4T, or click the map.",
    start: live.state,
    pins: live.pins,
    async view(state, signal) {
      const answer = await ask("map", state, signal);
      const [x, y] = [axisOf(answer.x), axisOf(answer.y)];
      const places = [d3.range(x.entries.length), d3.range(y.entries.length)];
      return {
        ...answer,
        x,
        y,
        values: gather(unpack(answer.values), places, [1, 0], answer.quantity.factor),
        marks: gather(unpack(answer.marks), places, [1, 0]),
      };
    },
    scenario: (state, signal) => ask("scenario", state, signal),
  };
}
