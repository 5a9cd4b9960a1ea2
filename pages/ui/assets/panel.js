// The live panel: sliders beside charts. Python computes; this asks, and draws what comes back.
import { renderBlock } from "./blocks.js";
import "./history.js";
import { ChartView } from "./chart.js";
import { Player, SliderView } from "./controls.js";
import { expectAnswer } from "./early.js";
import { element, reconcile, unpack } from "./dom.js";

// An answer this late is superseded by the next move, if there is one.
const PATIENCE_MS = 300;
// Figures that take long are asked for once the sliders have been left alone for this long.
const FINISH_MS = 350;
const panels = new WeakMap();
const parse = (data) => JSON.parse(new TextDecoder().decode(data), unpack);
// A message opens with its size and the request that it answers, which tell it from any other.
const opening = (data) => data.subarray(0, 48).join();

export function render(component, Plotly) {
  const { parentElement } = component;
  if (!panels.has(parentElement)) panels.set(parentElement, new Panel(parentElement, Plotly));
  panels.get(parentElement).receive(component);
}

export function dispose(parentElement) {
  panels.get(parentElement)?.dispose();
  panels.delete(parentElement);
}

class Panel {
  constructor(parent, Plotly) {
    this.Plotly = Plotly;
    this.root = element("div", "rl-panel", parent);
    const side = element("div", "rl-side", this.root);
    const main = element("div", "rl-main", this.root);
    this.areas = {
      sliders: element("div", "rl-sliders", side),
      side: element("div", "rl-readouts", side),
      above: element("div", "rl-blocks", main),
    };
    this.player = new Player(main, (frame, resting) => this.showFrame(frame, resting));
    this.areas.charts = element("div", "rl-charts", main);
    this.areas.below = element("div", "rl-blocks", main);
    this.parts = new Map();
    this.views = Object.fromEntries(Object.keys(this.areas).map((name) => [name, new Map()]));
    this.sequence = Date.now();
    this.waiting = null;
    this.inFlight = null;
    this.seenEarly = [];
  }

  // One request is in flight at a time, and only the newest values wait behind it.
  ask(request) {
    clearTimeout(this.finishing);
    const values = { ...this.waiting?.values, ...request.values };
    this.waiting = { ...this.waiting, ...request, values };
    for (const view of this.views.charts.values()) view.holdStill();
    if (!this.inFlight || this.inFlight.late) this.flush();
  }

  // The charts are already right, so they are not dimmed meanwhile, and any move overtakes this.
  finish() {
    const request = { finish: true, done: true, sequence: ++this.sequence };
    this.inFlight = { sequence: request.sequence, late: true };
    this.setStateValue("request", request);
  }

  flush() {
    if (!this.waiting) return;
    const values = { ...this.inFlight?.values, ...this.waiting.values };
    const request = { ...this.waiting, values, sequence: ++this.sequence };
    this.waiting = null;
    this.inFlight = { ...request };
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.inFlight.late = true;
      this.root.classList.add("rl-late");
      this.flush();
    }, PATIENCE_MS);
    this.root.setAttribute("aria-busy", "true");
    expectAnswer((data) => this.receiveEarly(data));
    this.setStateValue("request", request);
  }

  receiveEarly(data) {
    const message = parse(data);
    if (message.answers !== this.inFlight?.sequence) return;
    this.seenEarly = [...this.seenEarly.slice(-8), opening(data)];
    this.accept(message);
  }

  receive({ data, setStateValue }) {
    this.setStateValue = setStateValue;
    const seen = this.seenEarly.indexOf(opening(data));
    if (seen < 0) this.accept(parse(data));
    else this.seenEarly.splice(seen, 1);
  }

  accept(message) {
    if (this.inFlight && message.answers >= this.inFlight.sequence) {
      this.inFlight = null;
      clearTimeout(this.timer);
      this.root.removeAttribute("aria-busy");
      this.root.classList.remove("rl-late");
    }
    // Python sends a part once, and afterwards only its id.
    const known = new Map([...this.parts, ...Object.entries(message.parts)]);
    if (!message.needs.every((id) => known.has(id))) return this.ask({ resend: true, done: true });
    this.parts = new Map(message.needs.map((id) => [id, known.get(id)]));
    if (!this.inFlight) this.flush();
    this.draw(message);
    this.root.dataset.answers = message.answers;
    this.root.toggleAttribute("data-unfinished", message.unfinished);
    clearTimeout(this.finishing);
    if (message.unfinished && !this.inFlight) this.finishing = setTimeout(() => this.finish(), FINISH_MS);
  }

  draw(message) {
    const part = (id) => this.parts.get(id);
    const { root, areas, views } = this;
    root.classList.toggle("rl-plain", !message.sliders.length && !message.side.length);
    areas.charts.dataset.arrangement = message.arrangement;

    const onMove = (name, value, done) => this.ask({ values: { [name]: value }, done });
    reconcile(areas.sliders, views.sliders, message.sliders, (slider) => part(slider.shape).name,
      () => new SliderView(onMove),
      (view, slider) => view.update(part(slider.shape), slider, Boolean(this.inFlight)));

    for (const area of ["side", "above", "below"]) {
      reconcile(areas[area], views[area], message[area], (id, index) => index,
        () => ({ root: element("div") }),
        (view, id) => {
          if (view.id !== id) renderBlock(view.root, part((view.id = id)));
        });
    }

    // Reading a style forces a layout, so it is not done for an answer to a slider.
    if (!this.look || String(message.answers) === root.dataset.answers) {
      const style = getComputedStyle(root);
      this.look = { ink: style.color, font: style.fontFamily };
    }
    this.look = { ...this.look, zoom: message.zoom };
    this.player.update(part(message.playback));
    const onSelect = (chart, outline) => this.ask({ selected: { chart, ...outline }, done: true });
    reconcile(areas.charts, views.charts, message.charts, (chart) => chart.name,
      (chart) => new ChartView(this.Plotly, (outline) => onSelect(chart.name, outline)),
      (view, chart) => {
        view.frame = this.player.frame;
        view.update(chart, part(chart.base), chart.moving.map(part), this.look, this.player.playing);
      });
  }

  showFrame(frame, resting) {
    for (const view of this.views.charts.values()) view.showFrame(frame, resting);
  }

  dispose() {
    clearTimeout(this.finishing);
    clearTimeout(this.timer);
    this.player.pause();
    for (const view of this.views.charts.values()) view.dispose();
    this.root.remove();
  }
}
