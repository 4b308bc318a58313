/** @param {Blob} content @param {string} name */
function save(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * The map as a tidy table, written as `export` does.
 * @param {View} view
 */
function saveData({ x, y, values, quantity }) {
  const cell = (/** @type {number} */ value, /** @type {number} */ digits) =>
    Number.isFinite(value) ? plainNumber(value, digits) : value === Infinity ? "inf" : "";
  const label = (/** @type {MapAxis} */ axis, /** @type {number} */ place) =>
    axis.texts
      ? [axis.texts[place].cell]
      : (axis.numbers || []).slice(place, place + 1).map((value) => cell(value, 17));
  const lines = [[x.heading, y.heading, quantity.heading].filter(Boolean).join(",")];
  const columns = x.entries.length;
  values.forEach((value, at) =>
    lines.push([...label(x, at % columns), ...label(y, Math.floor(at / columns)), cell(value, 9)].join(",")),
  );
  save(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }), "isoflop-map.csv");
}

/**
 * The map under a title, at three times the screen's size.
 * @param {MapPicture} picture @param {string} title @param {string} subtitle
 */
async function savePicture(picture, title, subtitle) {
  const [scale, heading] = [3, 54];
  const { clientWidth: width, clientHeight: height } = picture.root;
  const copy = d3.select(picture.svg.cloneNode(true)).attr("width", width).attr("height", height).node();
  const lines = new Image();
  lines.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await lines.decode();

  const canvas = element("canvas", { width: scale * (width + 16), height: scale * (height + heading) });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(scale, 0, 0, scale, 8 * scale, 0);
  Object.assign(pen, {
    fillStyle: ink,
    font: "bold 17px system-ui, sans-serif",
    imageSmoothingEnabled: false,
  });
  pen.fillText(title, 8, 24, width - 16);
  pen.font = "12px system-ui, sans-serif";
  pen.fillText(subtitle, 8, 44, width - 16);
  const { frame } = picture;
  pen.drawImage(picture.canvas, frame.left, frame.top + heading, frame.width, frame.height);
  pen.drawImage(lines, 0, heading);
  canvas.toBlob((content) => content && save(content, "isoflop-map.png"));
}
