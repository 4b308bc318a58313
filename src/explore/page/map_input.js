/** @param {View} view @param {Pair} cell */
function readoutOf(view, [column, row]) {
  const at = row * view.x.entries.length + column;
  const regions = view.quantity.isLandscape ? [] : mapRegions().filter(({ bit }) => view.marks[at] & bit);
  return [
    view.marks[at] & start.bits.infeasible
      ? "Nothing is feasible"
      : shownValue(view.values[at], view.quantity),
    view.x.key && `${view.x.words}: ${labelOf(view.x, column)}`,
    view.y.key && `${view.y.words}: ${labelOf(view.y, row)}`,
    regions.map(({ words }) => words).join(", "),
  ]
    .filter(Boolean)
    .join("\n");
}

/**
 * Hovering reads a cell out. A click or an arrow key chooses one.
 * @param {MapPicture} picture @param {() => View | null} shownView @param {(entries: State) => void} choose
 */
function listenToMap(picture, shownView, choose) {
  const { root } = picture;
  const readout = byId("readout");
  /** @param {MapAxis} axis @param {number} cell @returns {State} */
  const entryAt = (axis, cell) =>
    axis.key ? { [axis.key]: axis.entries[Math.max(0, Math.min(cell, axis.entries.length - 1))] } : {};

  root.addEventListener("mousemove", (event) => {
    const view = shownView();
    const cell = view && picture.cellUnder(view, event);
    readout.hidden = !cell;
    if (!view || !cell) return;
    readout.textContent = readoutOf(view, cell);
    const box = root.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    readout.style.left = `${Math.max(0, x > box.width / 2 ? x - 14 - readout.offsetWidth : x + 14)}px`;
    readout.style.top = `${y > box.height / 2 ? y - 14 - readout.offsetHeight : y + 14}px`;
  });
  root.addEventListener("mouseleave", () => (readout.hidden = true));
  root.addEventListener("click", (event) => {
    const view = shownView();
    const cell = view && picture.cellUnder(view, event);
    if (view && cell) choose({ ...entryAt(view.x, cell[0]), ...entryAt(view.y, cell[1]) });
  });
  root.addEventListener("keydown", (event) => {
    const view = shownView();
    const arrow = ["ArrowLeft", "ArrowRight", "ArrowDown", "ArrowUp"].indexOf(event.key);
    if (!view || arrow < 0) return;
    event.preventDefault();
    const axis = arrow < 2 ? view.x : view.y;
    const step = (arrow % 2 === 0 ? -1 : 1) * (event.shiftKey ? 10 : 1);
    // Keys may come faster than maps.
    const wanted = axis.entries.indexOf(view.state[axis.key]);
    const from =
      wanted >= 0 ? wanted : Math.round(axis.place === null ? axis.entries.length / 2 : axis.place);
    const isPastTheEnd = step < 0 ? from <= 0 : from >= axis.entries.length - 1;
    if (!isPastTheEnd) choose(entryAt(axis, from + step));
  });
}
