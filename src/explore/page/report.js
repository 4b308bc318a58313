/** Okabe and Ito's colours. Each pin has a letter as well. */
const pinColours = ["#0072b2", "#009e73", "#cc79a7", "#b07800"];

/** @param {string[]} cells */
const tableRow = ([name, ...rest]) =>
  element("tr", {}, [
    element("th", { scope: "row" }, [name]),
    ...rest.map((cell) => element("td", {}, [cell])),
  ]);

/** @param {Part} part */
function elementOf({ kind, rows }) {
  if (kind === "table" || kind === "facts")
    return element("div", {}, [element("table", {}, rows.map(tableRow))]);
  if (kind === "title" || kind === "heading") return element(kind === "title" ? "h2" : "h3", {}, rows[0]);
  return element("p", { className: kind }, rows[0]);
}

/**
 * The answer goes above the profile, and the rest of the report below it.
 * @param {Scenario} scenario
 */
function showReport({ parts }) {
  byId("summary").replaceChildren(...parts.slice(0, 2).map(elementOf));
  byId("report").replaceChildren(...parts.slice(2).map(elementOf));
}

/**
 * Side by side, with the inputs in which they differ.
 * @param {{words: string, state: State, scenario: Scenario, colour: string, actions: HTMLElement[]}[]} columns
 * @param {(key: string) => string} wordsFor
 */
function showComparison(columns, wordsFor) {
  const ofMap = /^(x|y|variable|question|from\..*|to\..*)$/;
  const keys = [...new Set(columns.flatMap(({ state }) => Object.keys(state)))].filter(
    (key) => !ofMap.test(key),
  );
  const inputs = keys
    .map((key) => [wordsFor(key), ...columns.map(({ state }) => state[key] || "–")])
    .filter(([, ...values]) => new Set(values).size > 1);
  const facts = columns.map(
    ({ scenario }) =>
      new Map(
        scenario.parts.flatMap(({ kind, rows }) =>
          kind === "facts" ? rows.map(([name, text]) => [name, text]) : [],
        ),
      ),
  );
  const names = [...new Set(facts.flatMap((some) => [...some.keys()]))];
  // The columns are narrow, so a remark after a range is left to the report.
  const results = names.map((name) => [
    name,
    ...facts.map((some) => (some.get(name) || "–").replace(/ parameters.*/, "")),
  ]);
  const headings = columns.map(({ words, colour, actions }) => {
    const heading = element("th", { scope: "col" }, [words, ...actions]);
    heading.style.borderBottom = `3px solid ${colour}`;
    return heading;
  });
  byId("pins").replaceChildren(
    element("table", {}, [
      element("thead", {}, [element("tr", {}, [element("th"), ...headings])]),
      element("tbody", {}, [...inputs, ...results].map(tableRow)),
    ]),
  );
}
