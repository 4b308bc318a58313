// The part of the address after # holds the state, and each pin's.

/** @param {string} text @returns {State} */
const stateIn = (text) => Object.fromEntries([...new URLSearchParams(text)].filter(([key]) => key !== "pin"));

/** Null if it holds none. */
function readAddress() {
  const text = location.hash.slice(1);
  return text
    ? {
        state: stateIn(text),
        pins: new URLSearchParams(text).getAll("pin").slice(0, pinColours.length).map(stateIn),
      }
    : null;
}

/** @param {State} state @param {State[]} pins */
function writeAddress(state, pins) {
  const entries = [...Object.entries(state), ...pins.map((pin) => ["pin", String(new URLSearchParams(pin))])];
  // A page inside a notebook has no address of its own.
  if (window === window.top) history.replaceState(null, "", `#${new URLSearchParams(entries)}`);
}
