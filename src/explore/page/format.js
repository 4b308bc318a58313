// Numbers as the program writes and reads them. A page that was saved has no program to ask.

/** @param {number} value */
function plainNumber(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size === 0 || (size >= 1e-4 && size < 1e5)
    ? String(rounded)
    : rounded.toExponential().replace("+", "");
}

/**
 * As it would be typed: 70B, 80GB, 1e25.
 * @param {number} value @param {string} units
 */
function typedNumber(value, units, digits = 4) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "none" : "inf";
  const rounded = Number(value.toPrecision(digits));
  const isCount = ["parameters", "tokens", "USD", "bytes"].includes(units);
  if (!isCount || rounded < (units === "USD" ? 1e3 : 1e5) || rounded >= 1e18)
    return plainNumber(value, digits);
  const thousands = Math.floor(Number(rounded.toExponential().split("e")[1]) / 3);
  const suffix = units === "bytes" ? " kMGTP"[thousands] + "B" : " KMBTP"[thousands];
  return plainNumber(rounded / 1000 ** thousands, digits) + suffix;
}

/** @param {number} value @param {string} units */
function shownNumber(value, units, digits = 4) {
  if (value === Infinity) return "no limit";
  return (units === "USD" && !Number.isNaN(value) ? "$" : "") + typedNumber(value, units, digits);
}

/**
 * To three digits, or a loss to four decimals.
 * @param {number} value @param {Quantity} quantity
 */
function shownValue(value, quantity) {
  if (Number.isNaN(value)) return "none";
  if (quantity.isStatus) return start.statuses[value] || String(value);
  if (quantity.units === "nats/token" && value > 0.01 && value < 1e3) return value.toFixed(4);
  return (
    shownNumber(value, quantity.units, 3) +
    (["1", "USD"].includes(quantity.units) ? "" : ` ${quantity.units}`)
  );
}

/**
 * NaN if the text is no number.
 * @param {string} text @param {string} units
 */
function parsedNumber(text, units) {
  const typed = text.trim().toLowerCase();
  if (typed === "inf" || typed === "no limit") return Infinity;
  const parts = /^\$?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:([kmbgtp])(i?b)?)?$/.exec(typed);
  if (!parts || (parts[3] && units !== "bytes")) return NaN;
  const thousands = parts[2] ? " kmgtp".indexOf(parts[2].replace("b", "g")) : 0;
  return Number(parts[1]) * (parts[3] === "ib" ? 1024 : 1000) ** thousands;
}
