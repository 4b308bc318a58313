/** @typedef {(control: Control, value: string, isTyped: boolean) => void} OnChange */

/** One control: a list, or a box with perhaps a slider. */
class Widget {
  /** @param {Control} control @param {OnChange} onChange */
  constructor(control, onChange) {
    this.control = control;
    const id = `control:${control.key}`;
    const options = (control.choices || []).map(({ value, words }) => element("option", { value }, [words]));
    this.field = control.choices
      ? element("select", { id }, options)
      : element("input", { id, type: "text", spellcheck: false, autocomplete: "off" });
    this.problem = element("div", { className: "problem", id: `problem:${control.key}` });
    this.problem.setAttribute("role", "alert");
    this.field.setAttribute("aria-describedby", this.problem.id);
    this.slider = control.stops ? element("input", { type: "range", id: `slider:${control.key}` }) : null;
    this.root = element("div", { className: control.choices ? "control list" : "control" }, [
      element("label", { htmlFor: id }, [control.words]),
      this.field,
      ...(this.slider ? [this.slider] : []),
      this.problem,
    ]);

    this.isBeingTyped = false;
    this.field.addEventListener("input", () => (this.isBeingTyped = !control.choices));
    this.field.addEventListener("change", () => {
      this.isBeingTyped = false;
      onChange(this.control, this.field.value, !control.choices);
    });
    const { slider } = this;
    if (!slider) return;
    slider.setAttribute("aria-label", `${control.words}, as a slider`);
    slider.addEventListener("input", () => {
      this.field.value = (this.control.stops || [])[slider.valueAsNumber];
      onChange(this.control, this.field.value, false);
    });
  }

  /** @param {Control} control */
  show(control) {
    this.control = control;
    this.root.title = control.help;
    if (!this.isBeingTyped) this.field.value = control.value;
    if (this.field instanceof HTMLInputElement) this.field.placeholder = control.blank || "";
    if (!this.slider || !control.stops) return;
    this.slider.max = String(control.stops.length - 1);
    this.slider.value = String(control.stop);
    this.slider.setAttribute("aria-valuetext", control.value || control.blank || "");
  }

  /** @param {string} message Empty if there is none. */
  complain(message) {
    this.problem.textContent = message;
    this.field.setAttribute("aria-invalid", String(message !== ""));
    const fold = this.root.closest("details");
    if (fold && message) fold.open = true;
  }
}

/** Keeps the page's controls in step with a list of them. It moves none that stays, so focus and drags survive. */
class Controls {
  /** @param {OnChange} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    /** @type {Map<string, Widget>} */
    this.widgets = new Map();
    /** @type {Map<string, HTMLElement>} */
    this.groups = new Map();
  }

  /** @param {string} name */
  group(name) {
    const known = this.groups.get(name);
    if (known) return known;
    const body = element("div");
    if (name === "map" || name === "axes")
      byId(name === "map" ? "map-controls" : "axis-controls").append(body);
    else if (name.startsWith("+"))
      byId("controls").append(element("details", {}, [element("summary", {}, [name.slice(1)]), body]));
    else byId("controls").append(element("h2", {}, [name]), body);
    this.groups.set(name, body);
    return body;
  }

  /** @param {Control[]} controls @param {State} refused Entries that stay in their boxes, to be mended. */
  show(controls, refused) {
    const focused = document.activeElement && document.activeElement.id;
    const shape = (/** @type {Control} */ one) => JSON.stringify([one.key, one.group, one.choices]);
    const shapes = new Set(controls.map(shape));
    for (const [key, widget] of this.widgets) {
      if (shapes.has(shape(widget.control))) continue;
      widget.root.remove();
      this.widgets.delete(key);
    }
    /** @type {Record<string, number>} */
    const counts = {};
    for (const control of controls) {
      const widget = this.widgets.get(control.key) || new Widget(control, this.onChange);
      this.widgets.set(control.key, widget);
      const group = this.group(control.group);
      const place = counts[control.group] || 0;
      counts[control.group] = place + 1;
      if (group.children[place] !== widget.root)
        group.insertBefore(widget.root, group.children[place] || null);
      widget.show(
        control.key in refused && !control.choices ? { ...control, value: refused[control.key] } : control,
      );
    }
    if (focused && byId(focused) && document.activeElement !== byId(focused)) byId(focused).focus();
  }

  /**
   * Puts a message beside the first of these controls that exists, if one does.
   * @param {string[]} keys
   */
  complain(keys, message = "") {
    const blamed = keys.find((key) => this.widgets.has(key));
    for (const [key, widget] of this.widgets) widget.complain(key === blamed ? message : "");
    return blamed !== undefined;
  }
}
