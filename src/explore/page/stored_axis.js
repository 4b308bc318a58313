/** One dimension of a cube. A state names one of its labels under `at.`, and a stretch under `from.` and `to.`. */
class StoredAxis {
  /** @param {StoredDimension} about @param {number} number */
  constructor(about, number) {
    this.about = about;
    this.number = number;
    this.key = `at.${about.name}`;
    this.numbers = about.numbers ? Array.from(unpack(about.numbers).values) : null;
    const { numbers } = this;
    /** Each label in the fewest digits that tell it from its neighbours. */
    this.entries = numbers
      ? numbers.map((value, place) => {
          const gap = Math.min(...[-1, 1].map((side) => Math.abs(numbers[place + side] / value - 1) || 1));
          return typedNumber(value, about.units, Math.min(15, Math.max(4, 2 - Math.floor(Math.log10(gap)))));
        })
      : (about.texts || []).map((label) => label.text);
  }

  /**
   * The nearest label.
   * @param {State} state @param {string} key @param {number} otherwise
   */
  placeIn(state, key = this.key, otherwise = this.usualPlace()) {
    const text = state[key];
    if (!text) return otherwise;
    if (!this.numbers) {
      if (!this.entries.includes(text))
        throw new Refusal(`the cube has no ${this.about.name} '${text}'`, key);
      return this.entries.indexOf(text);
    }
    const value = parsedNumber(text, this.about.units);
    if (Number.isNaN(value))
      throw new Refusal(`'${text}' is not a number; write it like ${this.entries[otherwise]}`, key);
    const last = this.numbers.length - 1;
    if (
      value < this.numbers[0] - 1e-3 * Math.abs(this.numbers[0]) ||
      value > this.numbers[last] + 1e-3 * Math.abs(this.numbers[last])
    )
      throw new Refusal(`the cube holds only ${this.entries[0]} to ${this.entries[last]}`, key);
    return Math.min(last, Math.max(0, Math.round(placeAmong(this.numbers, value))));
  }

  usualPlace() {
    return this.numbers ? Math.floor((this.entries.length - 1) / 2) : 0;
  }

  /**
   * The labels to draw, evenly thinned to a number that a screen can show.
   * @param {State} state @returns {number[]}
   */
  drawnPlaces(state) {
    const first = this.placeIn(state, `from.${this.about.name}`, 0);
    const last = this.placeIn(state, `to.${this.about.name}`, this.entries.length - 1);
    if (first > last) throw new Refusal("the range must rise", `to.${this.about.name}`);
    return [...d3.range(first, last, Math.max(1, Math.ceil((last - first) / 299))), last];
  }

  /** @param {number[]} places @param {number} chosen @returns {MapAxis} */
  drawn(places, chosen) {
    const { numbers, about } = this;
    const { texts } = about;
    return {
      ...about,
      key: this.key,
      numbers: numbers && places.map((place) => numbers[place]),
      texts: texts ? places.map((place) => texts[place]) : null,
      entries: places.map((place) => this.entries[place]),
      place: placeAmong(
        places.map((place) => place + 1),
        chosen + 1,
      ),
    };
  }

  /** @param {number} place */
  phrase(place) {
    if (this.entries[place] === "inf") return `${this.about.words.toLowerCase()}: no limit`;
    const label = (this.about.units === "USD" ? "$" : "") + this.entries[place];
    return this.about.phrase.replace("{}", () => label);
  }

  /**
   * In every digit, for a shell and for Python.
   * @param {number} place
   */
  exactly(place) {
    if (this.about.texts) {
      const label = this.about.texts[place];
      return { shell: label.shell, python: JSON.stringify(label.text) };
    }
    const value = (this.numbers || [])[place];
    const text = value === Infinity ? "inf" : plainNumber(value, 17);
    return { shell: text, python: value === Infinity ? 'float("inf")' : text };
  }
}
