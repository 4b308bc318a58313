/** @typedef {{profile: Profile, colour: string, letter: string}} Curve The chosen scenario's has no letter. */

/** @param {any} plot @param {Profile} profile @param {any} x @param {any} y @param {number} height */
function drawBandAndBars(plot, { band, spread, best }, x, y, height) {
  if (band)
    draw(plot, "rect", {
      x: x(band[0]),
      width: x(band[1]) - x(band[0]),
      y: 0,
      height,
      fill: "#dcebf5",
      class: "band",
    });
  if (!spread || !best) return;
  const [left, right] = spread.sizes.map(x);
  const [low, high] = spread.values.map(y);
  const [across, up] = [x(best[0]), y(best[1])];
  const d = `M${left},${up}H${right}M${left},${up - 4}v8M${right},${up - 4}v8M${across},${low}V${high}M${across - 4},${low}h8M${across - 4},${high}h8`;
  draw(plot, "path", { d, stroke: "#d55e00", "stroke-width": 1.3, class: "error-bars" });
}

/**
 * The loss or cost over size, of the chosen scenario and of any that are pinned.
 * @param {Curve[]} all
 */
function drawProfiles(all) {
  const root = byId("profile");
  const svg = d3.select(root);
  svg.selectAll("*").remove();
  root.style.display = all.length > 0 ? "" : "none";
  byId("profile-title").textContent =
    all.length > 0 ? `${all[0].profile.title.split(" ")[0]} of each size` : "";
  if (all.length === 0) return;

  const { title, units } = all[0].profile;
  const curves = all.filter(({ profile }) => profile.units === units);
  const own = curves.find(({ letter }) => !letter);
  const spread = own && own.profile.spread;
  const values = [
    ...curves.flatMap(({ profile }) => profile.values),
    ...(spread ? spread.values : []),
  ].filter(Number.isFinite);
  const [least, most] = d3.extent(values);
  if (least === undefined) return;
  const byRatio = most > 3 * least;
  const high = Math.min(most, 30 * least);
  const margin = byRatio ? 0.15 * least : Math.max(0.08 * (high - least), 1e-4 * least);
  /** @type {Pair} */
  const range = [least - margin, high + margin];
  const yTicks = roundNumbers(range, byRatio, 6).map((value) => ({
    value,
    text: shownNumber(value, units, 6),
  }));
  const left = widthOf(yTicks) + 28;
  const [width, height] = [roomIn(root.clientWidth, left + 14), roomIn(root.clientHeight, 64)];
  const sizes = d3.extent([
    ...curves.flatMap(({ profile }) => profile.sizes),
    ...(spread ? spread.sizes : []),
  ]);
  const x = d3.scaleLog(sizes, [0, width]).clamp(true);
  const y = (byRatio ? d3.scaleLog : d3.scaleLinear)(range, [height, 0]);

  const plot = draw(svg, "g", { transform: `translate(${left},6)` });
  if (own) drawBandAndBars(plot, own.profile, x, y, height);
  draw(plot, "path", { d: `M0,0V${height}H${width}`, fill: "none", stroke: "#888" });
  const xTicks = roundNumbers(sizes, true, width / 48);
  drawAxis(
    plot,
    "Bottom",
    [0, height],
    xTicks.map((size) => ({ at: x(size), text: shownNumber(size, "parameters") })),
  );
  drawAxis(
    plot,
    "Left",
    [0, 0],
    yTicks.map(({ value, text }) => ({ at: y(value), text })),
  );
  drawAxisTitles(plot, "Model size (parameters)", title, [width, height], left);
  for (const { profile, colour, letter } of [...curves].reverse()) {
    const line = d3
      .line()
      .defined((/** @type {number | null} */ value) => value !== null && value <= high)
      .x((/** @type {number} */ _, /** @type {number} */ i) => x(profile.sizes[i]))
      .y(y);
    draw(plot, "path", {
      d: line(profile.values) || "",
      fill: "none",
      stroke: colour,
      "stroke-width": 2,
      class: "curve",
    });
    if (!profile.best) continue;
    const [cx, cy] = [x(profile.best[0]), y(profile.best[1])];
    draw(plot, "circle", { cx, cy, r: letter ? 7.5 : 4.5, fill: letter ? colour : "#d55e00" });
    drawText(plot, letter, [cx, cy], {
      fill: "white",
      "font-size": 11,
      "font-weight": 700,
      "text-anchor": "middle",
    });
  }
  const percent = (/** @type {number} */ share) => `${plainNumber(100 * share)}%`;
  const key = [
    own && own.profile.band && "Shaded: nearly as good.",
    spread && `Bars: ${spread.quantiles.map(percent).join(" to ")} of draws.`,
  ];
  drawText(svg, key.filter(Boolean).join(" "), [0, height + 56], { fill: "#555d68", "font-size": 11.5 });
}
