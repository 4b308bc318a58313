const explorer = new Explorer(
  start.cube ? storedSource(start.cube) : liveSource(start.live || { state: {}, pins: [] }),
);
byId("source").textContent = explorer.source.about;

/**
 * Where the clipboard is denied, as in some notebooks, the text is shown instead.
 * @param {"command" | "python"} kind
 */
async function copy(kind) {
  const text = explorer.scenario ? explorer.scenario[kind] : "";
  try {
    await navigator.clipboard.writeText(text);
    byId("notice").textContent = "Copied";
  } catch (error) {
    byId("notice").textContent = text;
  }
}

/** @type {Record<string, (view: View, scenario: Scenario) => void>} */
const buttons = {
  "copy-command": () => copy("command"),
  "copy-python": () => copy("python"),
  "save-data": saveData,
  "save-picture": (view, { parts }) =>
    savePicture(explorer.picture, view.quantity.title, `Chosen: ${parts[0].rows[0][0]}`),
  pin: (_, scenario) =>
    explorer.setPins([...explorer.pins, { state: explorer.good, scenario }].slice(0, pinColours.length)),
};
for (const [id, act] of Object.entries(buttons))
  byId(id).addEventListener("click", () =>
    explorer.whenSettled(() => explorer.view && explorer.scenario && act(explorer.view, explorer.scenario)),
  );

listenToMap(
  explorer.picture,
  () => explorer.view && { ...explorer.view, state: explorer.wanted },
  (entries) => explorer.propose({ ...explorer.wanted, ...entries }, entries),
);
new ResizeObserver(() => {
  if (explorer.view) explorer.picture.draw(explorer.view);
  explorer.drawCurves();
}).observe(byId("map"));
window.addEventListener("hashchange", () => explorer.open());
explorer.open();
