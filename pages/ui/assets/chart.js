// One Plotly chart that stays mounted. Plotly needs tens of milliseconds to redraw, so while
// something moves its traces are painted on a canvas over Plotly's axes, and handed back at rest.
import { element, setText } from "./dom.js";
import { paint } from "./paint.js";

const REST_MS = 280;
const RESCALE_MS = 450;
const TOUCH = matchMedia("(pointer: coarse)").matches;
const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  // With no pointer to leave the chart, the toolbar would cover its legend for good.
  displayModeBar: TOUCH ? false : "hover",
  doubleClick: false,
  modeBarButtonsToRemove: ["zoomIn2d", "zoomOut2d", "autoScale2d", "resetScale2d", "sendChartToCloud"],
};
let webgl;

function hasWebGL() {
  return (webgl ??= Boolean(document.createElement("canvas").getContext("webgl")));
}

// A trace as it stands in one frame of playback.
function inFrame(trace, frame) {
  const { meta, ...plain } = trace;
  if (!meta || frame === undefined) return plain;
  if (!meta.reveal) return { ...plain, x: meta.x?.[frame] ?? trace.x, y: meta.y[frame] };
  return { ...plain, x: trace.x.subarray(0, meta.reveal[frame]), y: trace.y.subarray(0, meta.reveal[frame]) };
}

// Projector mode thickens lines and enlarges markers.
function enlarged(trace, zoom) {
  if (zoom === 1) return { ...trace };
  const { line, marker } = trace;
  const size = marker?.size?.map?.((one) => one * zoom) ?? marker?.size * zoom;
  return {
    ...trace,
    ...(line && { line: { ...line, width: line.width * zoom * zoom } }),
    ...(marker?.size && { marker: { ...marker, size } }),
  };
}

export class ChartView {
  constructor(Plotly, onSelect) {
    this.Plotly = Plotly;
    this.onSelect = onSelect;
    this.root = element("figure", "rl-chart");
    this.title = element("h4", "rl-title", this.root);
    this.stage = element("div", "rl-stage", this.root);
    this.plot = element("div", "rl-plot", this.stage);
    this.canvas = element("canvas", "", this.stage);
    this.caption = element("figcaption", "", this.root);
    this.stage.setAttribute("role", "img");
    this.zoomed = {};
    // The first drawing also waits for this, when the size is known without forcing a layout.
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.size = { width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) };
      if (this.size.width > 20) this.refresh(true, true);
    });
    this.observer.observe(this.stage);
  }

  update({ title, caption, cursor, ranges }, base, moving, look, playing) {
    const flat = base.extras.without_webgl && !hasWebGL();
    setText(this.title, title);
    setText(this.caption, flat ? base.extras.without_webgl : caption);
    this.stage.hidden = Boolean(flat);
    const rebased = base !== this.base || JSON.stringify(look) !== JSON.stringify(this.look);
    const moved = cursor !== this.cursor || moving.length !== this.moving?.length
      || moving.some((trace, index) => trace !== this.moving[index]);
    if (rebased) {
      this.stage.setAttribute("aria-label", title);
      this.stage.style.height = base.extras.height ? `${base.extras.height * look.zoom}px` : "";
      const subject = JSON.stringify([base.layout.xaxis.title, base.layout.yaxis.title]);
      if (subject !== this.subject) this.zoomed = {};
      this.subject = subject;
    }
    // New ranges wait for a pause, or for a long drag to have shown its next few frames first.
    const rescaled = JSON.stringify(ranges) !== JSON.stringify(this.drawnRanges);
    this.outgrown = rescaled ? (this.outgrown ?? performance.now()) : undefined;
    const due = rescaled && (!moving.length || performance.now() - this.outgrown > RESCALE_MS);
    Object.assign(this, { base, moving, look, cursor, ranges });
    if (rebased || moved || rescaled) this.refresh(rebased || due, !playing);
    else if (!playing) this.restSoon();
  }

  showFrame(frame, resting) {
    this.frame = frame;
    this.refresh(false, resting);
  }

  refresh(rebased, resting) {
    if (!this.size?.width || this.stage.hidden) return;
    this.shown = this.moving.map((trace) => enlarged(inFrame(trace, this.frame), this.look.zoom));
    // Placeholders keep the legend in place without the cost of drawing every point.
    if (rebased || !this.plot.data) this.react(this.shown.map((t) => ({ ...t, x: [null], y: [null] })));
    // Plotly redraws from its own copy when the user zooms or saves a picture.
    this.shown.forEach(({ x, y }, i) => Object.assign(this.plot.data[this.base.still.length + i] ?? {}, { x, y }));
    this.setPainted(this.shown.length > 0);
    this.holdStill();
    if (resting) this.restSoon();
  }

  holdStill() {
    clearTimeout(this.timer);
  }

  restSoon() {
    this.holdStill();
    if (!this.painted) return;
    this.timer = setTimeout(() => {
      this.react(this.shown);
      this.setPainted(false);
    }, REST_MS);
  }

  setPainted(painted) {
    this.painted = painted;
    this.root.toggleAttribute("data-painted", painted);
    // Set on each trace, because a style rule would have the browser restyle every point.
    for (const { classList, style } of this.plot.querySelector(".scatterlayer")?.children ?? []) {
      if (classList.value.includes("tracemoving")) style.display = painted ? "none" : "";
    }
    if (!this.shown.length && this.cursor === null) return;
    paint(this.canvas, this.plot._fullLayout, painted ? this.shown : [], this.cursor, this.look);
  }

  react(moving) {
    const { base, look } = this;
    const layout = {
      ...structuredClone(base.layout),
      ...this.size,
      // Plotly may have noted the arrays lent to it in refresh() without drawing them.
      datarevision: performance.now(),
      font: { color: look.ink, family: look.font, size: 12 * look.zoom },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: look.ink },
      // On a phone a drag scrolls the page.
      dragmode: TOUCH ? false : base.extras.selectable ? "select" : "zoom",
    };
    for (const side of Object.keys(layout.margin)) layout.margin[side] *= look.zoom;
    for (const [name, range] of Object.entries({ ...this.ranges, ...this.zoomed })) {
      layout[name] = { ...layout[name], range: [...range], autorange: false };
    }
    const data = [
      ...base.still.map((trace) => enlarged(trace, look.zoom)),
      ...moving.map((trace, index) => ({ ...trace, uid: `moving${index}` })),
    ];
    Object.assign(this, { drawnRanges: this.ranges, outgrown: undefined });
    const fresh = !this.plot.data;
    const unused = base.extras.selectable ? [] : ["select2d", "lasso2d"];
    this.Plotly.react(this.plot, data, layout, {
      ...CONFIG,
      modeBarButtonsToRemove: [...CONFIG.modeBarButtonsToRemove, ...unused],
      modeBarButtonsToAdd: [(this.home ??= this.homeButton())],
    });
    if (fresh) this.listen();
  }

  homeButton() {
    return { name: "home", title: this.base.reset, icon: this.Plotly.Icons.home, click: () => this.unzoom() };
  }

  unzoom() {
    this.zoomed = {};
    this.refresh(true, true);
  }

  listen() {
    this.plot.on("plotly_relayout", (changes) => {
      for (const key of Object.keys(changes)) {
        const name = key.match(/^([xy]axis\d*)\.range/)?.[1];
        if (name) this.zoomed[name] = [...this.plot.layout[name].range];
      }
      this.setPainted(this.painted);
    });
    this.plot.on("plotly_afterplot", () => this.setPainted(this.painted));
    this.plot.on("plotly_doubleclick", () => this.unzoom());
    this.plot.on("plotly_selected", (selection) => {
      // Not every row is drawn, so Python is sent the outline and finds the rows inside it.
      const { range, lassoPoints } = selection ?? {};
      const corners = (ends, order) => order.map((end) => ends[end]);
      if (range) this.onSelect({ x: corners(range.x, [0, 1, 1, 0]), y: corners(range.y, [0, 0, 1, 1]) });
      else if (lassoPoints) this.onSelect({ x: lassoPoints.x, y: lassoPoints.y });
    });
  }

  dispose() {
    this.holdStill();
    this.observer.disconnect();
    this.Plotly.purge(this.plot);
  }
}
