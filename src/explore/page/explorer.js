/** Holds the state, asks a source about it, and shows the answers. */
class Explorer {
  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    this.picture = new MapPicture(byId("map"));
    this.controls = new Controls((control, value, isTyped) => this.edit(control, value, isTyped));
    this.lanes = [new Lane(), new Lane()];
    this.latest = 0;
    this.wanted = source.start;
    /** The last state that was shown without an error. */
    this.good = source.start;
    /** @type {State} Typed entries that were refused. The next one that is typed may complete them. */
    this.refused = {};
    /** @type {View | null} */
    this.view = null;
    /** @type {Scenario | null} */
    this.scenario = null;
    /** @type {{state: State, scenario: Scenario}[]} */
    this.pins = [];
    this.addressTimer = 0;
    /** @type {(() => void)[]} */
    this.actions = [];
  }

  async open() {
    const { state, pins } = readAddress() || { state: this.source.start, pins: this.source.pins };
    const answers = await Promise.allSettled(pins.map((pin) => this.source.scenario(pin)));
    this.pins = answers.flatMap((answer, i) =>
      answer.status === "fulfilled" ? [{ state: pins[i], scenario: answer.value }] : [],
    );
    this.propose(state);
  }

  /** @param {Control} control @param {string} value @param {boolean} isTyped */
  edit(control, value, isTyped) {
    const isKept = (/** @type {string[]} */ [key]) =>
      !(control.clears || []).some((prefix) => key.startsWith(prefix));
    const entry = { [control.key]: value };
    const earlier = Object.entries(isTyped ? this.refused : {}).filter(([key]) => key !== control.key);
    this.propose(
      { ...Object.fromEntries(Object.entries(this.wanted).filter(isKept)), ...entry },
      entry,
      Object.fromEntries(earlier),
    );
  }

  /**
   * @param {State} state
   * @param {State} entries What the user has just changed.
   * @param {State} earlier Entries that were refused, and that are tried again with those.
   */
  propose(state, entries = {}, earlier = {}) {
    this.refused = {};
    this.controls.complain([]);
    byId("notice").textContent = "";
    this.solve({ ...state, ...earlier }, (refusal) => {
      const complain = () => {
        const keys = refusal.key === "page" ? [] : [refusal.key, ...Object.keys(this.refused)];
        if (!this.controls.complain(keys, refusal.message)) byId("notice").textContent = refusal.message;
      };
      // What one of the two answers has drawn already is put back.
      const retreat = () => {
        this.refused = { ...entries, ...earlier };
        this.solve(this.good, () => {}, complain);
      };
      this.refused = earlier;
      if (refusal.key in earlier) this.solve(state, retreat, complain);
      else retreat();
    });
  }

  /**
   * Runs an action once the page shows all that has been asked of it.
   * @param {() => void} action
   */
  whenSettled(action) {
    if (document.body.getAttribute("aria-busy") === "true") this.actions.push(action);
    else action();
  }

  /**
   * The map and the scenario are each shown as soon as they come.
   * @param {State} state @param {(refusal: Refusal) => void} onRefusal
   */
  solve(state, onRefusal, onEnd = () => {}) {
    const number = ++this.latest;
    const isLatest = () => number === this.latest;
    this.wanted = state;
    document.body.setAttribute("aria-busy", "true");
    /** @type {((signal: AbortSignal) => Promise<void>)[]} */
    const jobs = [
      async (signal) => this.showView(await this.source.view(state, signal), isLatest()),
      async (signal) => this.showScenario(await this.source.scenario(state, signal)),
    ];
    let left = jobs.length;
    /** @type {Refusal | null} */
    let refusal = null;
    jobs.forEach((job, lane) =>
      this.lanes[lane].add(async (signal) => {
        await job(signal).catch((error) => {
          if (!(error instanceof Refusal)) console.error(error);
          refusal = refusal || error;
        });
        if (--left > 0 || !isLatest()) return;
        document.body.setAttribute("aria-busy", "false");
        if (refusal) onRefusal(refusal);
        else this.settle();
        onEnd();
        for (const action of this.actions.splice(0)) this.whenSettled(action);
      }),
    );
  }

  /** @param {View} view @param {boolean} isLatest */
  showView(view, isLatest) {
    this.view = view;
    this.picture.draw(view);
    if (!isLatest) return;
    this.wanted = view.state;
    this.controls.show(view.controls, this.refused);
  }

  /** @param {Scenario} scenario */
  showScenario(scenario) {
    this.scenario = scenario;
    showReport(scenario);
    byId("copy-command").hidden = byId("copy-python").hidden = !scenario.command;
    this.drawCurves();
  }

  drawCurves() {
    const pinned = this.pins.map(({ scenario }, i) => ({
      profile: scenario.profile,
      colour: pinColours[i],
      letter: "ABCD"[i],
    }));
    const curves = [
      { profile: (this.scenario && this.scenario.profile) || undefined, colour: ink, letter: "" },
      ...pinned,
    ];
    drawProfiles(/** @type {Curve[]} */ (curves.filter(({ profile }) => profile)));
  }

  settle() {
    this.good = this.wanted;
    this.showPins();
    // Browsers refuse an address that changes many times a second.
    const write = () =>
      writeAddress(
        this.good,
        this.pins.map(({ state }) => state),
      );
    if (this.addressTimer === 0) write();
    clearTimeout(this.addressTimer);
    this.addressTimer = window.setTimeout(() => {
      this.addressTimer = 0;
      write();
    }, 100);
  }

  /** @param {Explorer["pins"]} pins */
  setPins(pins) {
    this.pins = pins;
    this.drawCurves();
    this.settle();
  }

  showPins() {
    byId("pins").hidden = this.pins.length === 0;
    byId("pin").toggleAttribute("disabled", this.pins.length === pinColours.length);
    if (!this.scenario || this.pins.length === 0) return;
    const columns = this.pins.map((pin, i) => ({
      ...pin,
      words: "ABCD"[i],
      colour: pinColours[i],
      actions: [
        element("button", { title: "Go to this scenario", onclick: () => this.propose(pin.state) }, ["Go"]),
        element(
          "button",
          { title: "Unpin", onclick: () => this.setPins(this.pins.filter((other) => other !== pin)) },
          ["×"],
        ),
      ],
    }));
    const wordsFor = (/** @type {string} */ key) => {
      const widget = this.controls.widgets.get(key);
      return widget ? widget.control.words : key;
    };
    showComparison(
      [{ words: "Now", state: this.good, scenario: this.scenario, colour: ink, actions: [] }, ...columns],
      wordsFor,
    );
  }
}
