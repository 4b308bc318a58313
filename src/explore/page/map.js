/** Each is told by its pattern, so that colour is left to the values. */
const mapRegions = () => [
  {
    name: "wall",
    bit: start.bits.wall,
    words: "token cap binds",
    pattern: "M-1,9L9,-1",
    colour: "#000",
    opacity: 0.45,
    dashes: "none",
  },
  {
    name: "extrapolated",
    bit: start.bits.extrapolated,
    words: "beyond the fitted runs",
    pattern: "M3.4,4h1.2",
    colour: "#fff",
    opacity: 0.8,
    dashes: "5 4",
  },
  {
    name: "unreliable",
    bit: start.bits.unreliable,
    words: "unreliable",
    pattern: "M-1,-1L9,9",
    colour: "#ff7b6b",
    opacity: 0.9,
    dashes: "",
  },
];
const infeasibleGrey = "#d0d0d0";

/** The map: colours on a canvas, and all else above them in SVG. */
class MapPicture {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.canvas = /** @type {HTMLCanvasElement} */ (root.querySelector("canvas"));
    this.svg = /** @type {SVGSVGElement} */ (root.querySelector("svg"));
    /** @type {{r: number, g: number, b: number}[]} Viridis, which colour-blind readers can follow. */
    this.palette = d3
      .range(256)
      .map((/** @type {number} */ step) => d3.rgb(d3.interpolateViridis(step / 255)));
    this.frame = { left: 0, top: 6, width: 1, height: 1 };
  }

  /** @param {View} view */
  draw(view) {
    const [columns, rows] = [view.x.entries.length, view.y.entries.length];
    const colours = colourScale(view.values, view.quantity);
    const shares = view.values.map(colours.share);
    const yTicks = ticksOf(view.y, Math.max(4, Math.min(9, this.root.clientHeight / 50)));
    const left = widthOf(yTicks) + 30;
    const width = roomIn(this.root.clientWidth, left + widthOf(colours.ticks) + 36);
    const height = roomIn(this.root.clientHeight, 72);
    this.frame = { ...this.frame, left, width, height };
    this.paint(shares, columns, rows);

    const svg = d3.select(this.svg).attr("font-family", "system-ui, sans-serif");
    svg.selectAll("*").remove();
    const plot = draw(svg, "g", { transform: `translate(${left},${this.frame.top})` });
    /** @param {Pair} point @returns {Pair} */
    const pixel = ([x, y]) => [(x * width) / columns, height - (y * height) / rows];
    const xTicks = ticksOf(view.x, Math.max(3, Math.min(10, width / 52)));
    drawAxis(
      plot,
      "Bottom",
      [0, height],
      xTicks.map(({ place, text }) => ({ at: pixel([place + 0.5, 0])[0], text })),
    );
    drawAxis(
      plot,
      "Left",
      [0, 0],
      yTicks.map(({ place, text }) => ({ at: pixel([0, place + 0.5])[1], text })),
    );
    drawAxisTitles(plot, view.x.title, view.y.title, [width, height], left);
    this.drawColourBar(plot, colours.ticks, view.quantity.isStatus);

    const [lines, labels] = [plot.append("g"), plot.append("g")];
    const room = new LabelRoom(width, height);
    this.drawChoice(plot, view, pixel, room, shares);
    /** @param {Pair[][]} rings @param {Record<string, string | number>} style @param {string} text */
    const trace = (rings, style, text) => {
      const isLine = (/** @type {Pair} */ point) =>
        isInside({ width: columns, height: rows, values: shares }, point);
      const line = d3
        .line()
        .defined(isLine)
        .x((/** @type {Pair} */ point) => pixel(point)[0].toFixed(1))
        .y((/** @type {Pair} */ point) => pixel(point)[1].toFixed(1));
      draw(lines, "path", { d: rings.map((ring) => line(ring) || "").join(""), fill: "none", ...style });
      const at = text && room.take(rings.flat().filter(isLine).map(pixel), text);
      if (!at) return;
      const reach = 3.4 * text.length + 4;
      draw(labels, "rect", {
        x: at[0] - reach,
        y: at[1] - 8,
        width: 2 * reach,
        height: 16,
        rx: 3,
        fill: "white",
        opacity: 0.9,
      });
      drawText(labels, text, at, { "text-anchor": "middle", "font-size": 11 });
    };
    const regions = view.quantity.isLandscape
      ? []
      : mapRegions().map((region) => ({ ...region, rings: outlineOf(view, region.bit) }));
    const present = regions.filter(({ rings }) => rings.length > 0);
    for (const { name, rings, pattern, colour, opacity, dashes } of present) {
      const tile = draw(svg, "pattern", {
        id: `pattern-${name}`,
        width: 8,
        height: 8,
        patternUnits: "userSpaceOnUse",
      });
      draw(tile, "path", { d: pattern, stroke: colour, "stroke-width": 1.1, opacity });
      const area = rings.map((ring) => `M${ring.map(pixel).join("L")}Z`).join("");
      draw(lines, "path", { d: area, fill: `url(#pattern-${name})`, "fill-rule": "evenodd", class: name });
      if (dashes)
        trace(
          rings,
          { stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes },
          name === "wall" ? "data wall" : "",
        );
    }
    const hasContours = Math.min(columns, rows) > 8 && !view.quantity.isStatus;
    for (const { share, text } of hasContours ? spacedLevels(colours.ticks, shares) : []) {
      const rings = ringsAbove({ width: columns, height: rows, values: shares }, Math.max(share, 1e-9));
      trace(rings, { stroke: "white", "stroke-width": 1, opacity: 0.75, class: "contour" }, text);
    }
    if (!view.y.key) {
      // With one axis, the values are also a curve against the colour bar.
      const points = Array.from(shares, (share, cell) => [cell + 0.5, 0.005 + 0.99 * share]);
      for (const [stroke, thickness] of [
        ["white", 5],
        ["#d55e00", 2],
      ])
        trace([/** @type {Pair[]} */ (points)], { stroke, "stroke-width": thickness }, "");
    }
    this.drawKey(svg, present, shares.some(Number.isNaN));
  }

  /** @param {Float64Array} shares @param {number} columns @param {number} rows */
  paint(shares, columns, rows) {
    const image = new ImageData(columns, rows);
    const grey = d3.rgb(infeasibleGrey);
    shares.forEach((share, cell) => {
      const colour = Number.isNaN(share) ? grey : this.palette[Math.round(255 * share)];
      const at = 4 * ((rows - 1 - Math.floor(cell / columns)) * columns + (cell % columns));
      image.data[at] = colour.r;
      image.data[at + 1] = colour.g;
      image.data[at + 2] = colour.b;
      image.data[at + 3] = 255;
    });
    Object.assign(this.canvas, { width: columns, height: rows });
    /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d")).putImageData(image, 0, 0);
    for (const [side, pixels] of Object.entries(this.frame))
      this.canvas.style.setProperty(side, `${pixels}px`);
  }

  /** @param {any} plot @param {{share: number, text: string}[]} ticks @param {boolean} byKind */
  drawColourBar(plot, ticks, byKind) {
    const { width, height } = this.frame;
    const steps = byKind ? ticks.length : 64;
    for (let step = 0; step < steps; ++step) {
      const box = { x: width + 10, y: height * (1 - (step + 1) / steps), width: 14, height: height / steps };
      draw(plot, "rect", {
        ...box,
        fill: d3.interpolateViridis((step + 0.5) / steps),
        "shape-rendering": "crispEdges",
      });
    }
    drawAxis(
      plot,
      "Right",
      [width + 24, 0],
      ticks.map(({ share, text }) => ({ at: height * (1 - share), text })),
    );
  }

  /** @param {any} plot @param {View} view @param {(point: Pair) => Pair} pixel @param {LabelRoom} room @param {Float64Array} shares */
  drawChoice(plot, { x, y }, pixel, room, shares) {
    if (x.place === null || y.place === null) return;
    const [column, row] = [
      Math.min(x.entries.length - 1, Math.max(0, x.place)),
      Math.min(y.entries.length - 1, Math.max(0, y.place)),
    ];
    const isOnMap = column === x.place && row === y.place;
    const [cx, cy] = pixel([column + 0.5, y.key ? row + 0.5 : shares[Math.round(column)] || 0]);
    room.taken.push({ x: cx, y: cy, reach: 10 });
    if (!isOnMap) {
      const angle = (Math.atan2(row - y.place, x.place - column) * 180) / Math.PI;
      const arrow = {
        d: "M0,0L-14,-7V7Z",
        fill: "#d55e00",
        stroke: "white",
        "stroke-width": 2,
        class: "beyond",
      };
      draw(plot, "path", { ...arrow, transform: `translate(${cx},${cy}) rotate(${angle})` });
      return;
    }
    draw(plot, "circle", { cx, cy, r: 7, fill: "white", stroke: ink, "stroke-width": 1 });
    draw(plot, "circle", { cx, cy, r: 4.5, fill: "#d55e00", class: "chosen" });
  }

  /** @param {any} svg @param {{name: string, words: string}[]} regions @param {boolean} hasInfeasible */
  drawKey(svg, regions, hasInfeasible) {
    let x = 8;
    const y = this.frame.top + this.frame.height + 55;
    for (const { name, words } of [
      ...regions,
      ...(hasInfeasible ? [{ name: "", words: "no answer" }] : []),
    ]) {
      const box = { x, y: y - 7, width: 22, height: 14 };
      draw(svg, "rect", { ...box, fill: name ? d3.interpolateViridis(0.5) : infeasibleGrey });
      if (name) draw(svg, "rect", { ...box, fill: `url(#pattern-${name})` });
      x +=
        40 +
        drawText(svg, words, [x + 27, y])
          .node()
          .getComputedTextLength();
    }
  }

  /**
   * Null outside the map.
   * @param {View} view @param {MouseEvent} event @returns {Pair | null}
   */
  cellUnder(view, event) {
    const box = this.canvas.getBoundingClientRect();
    const [across, up] = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
    if (Math.min(across, up) < 0 || Math.max(across, up) >= 1) return null;
    return [Math.floor(across * view.x.entries.length), Math.floor(up * view.y.entries.length)];
  }
}
