// Sliders and the player. Python lists a slider's stops, so there is no arithmetic on values here.
import { element, setText } from "./dom.js";

const FRAMES_A_SECOND = 36;
// Letting go asks for the slower figures and a new address; first, let the charts be painted.
const SETTLE_MS = 150;
let made = 0;

export class SliderView {
  constructor(onMove) {
    this.root = element("div", "rl-slider");
    const head = element("div", "rl-slider-head", this.root);
    this.label = element("label", "", head);
    this.typed = element("input", "rl-typed", head);
    const track = element("div", "rl-track", this.root);
    this.range = element("input", "", track);
    this.ticks = element("div", "rl-ticks", track);
    this.marks = element("div", "rl-marks", this.root);
    this.label.htmlFor = this.range.id = `rl-slider-${++made}`;
    this.range.type = "range";
    this.typed.inputMode = "decimal";
    this.move = (value, done) => onMove(this.shape.name, value, done);

    const slide = (done) => {
      clearTimeout(this.settling);
      this.held = !done;
      const value = this.shape.stops[this.range.valueAsNumber];
      this.show(String(value));
      this.move(value, done);
    };
    const letGo = () => {
      clearTimeout(this.settling);
      if (this.held) this.settling = setTimeout(() => slide(true), SETTLE_MS);
    };
    this.range.oninput = () => slide(false);
    // A drag that ends where it began fires no change event.
    this.range.onchange = this.range.onpointerup = letGo;
    this.range.onblur = () => this.held && slide(true);
    this.typed.oninput = () => (this.typing = true);
    this.typed.onblur = () => (this.typing = false);
    this.typed.onchange = () => {
      this.typing = false;
      this.move(this.typed.value.trim(), true);
    };
  }

  dispose() {
    clearTimeout(this.settling);
  }

  show(text) {
    if (!this.typing) this.typed.value = text;
    this.range.setAttribute("aria-valuetext", text);
  }

  update(shape, { place, text }, awaited) {
    if (shape !== this.shape) this.reshape(shape);
    if (this.held || awaited) return;
    this.range.value = place;
    this.show(text);
  }

  reshape(shape) {
    this.shape = shape;
    setText(this.label, shape.label);
    this.label.title = shape.help;
    this.range.setAttribute("aria-label", shape.label);
    this.typed.setAttribute("aria-label", shape.typed);
    this.range.max = shape.stops.length - 1;
    this.ticks.replaceChildren();
    this.marks.replaceChildren();
    for (const mark of shape.marks) {
      const button = element("button", `rl-mark rl-${mark.tone}`, this.marks, mark.label);
      button.onclick = () => this.move(mark.sets, true);
      if (mark.place === null) continue;
      const tick = element("span", `rl-tick rl-${mark.tone}`, this.ticks);
      tick.style.left = `${(100 * mark.place) / (shape.stops.length - 1)}%`;
    }
  }
}

export class Player {
  constructor(parent, onFrame) {
    this.onFrame = onFrame;
    this.root = element("div", "rl-player", parent);
    this.toggle = element("button", "rl-play", this.root);
    this.back = element("button", "", this.root, "‹");
    this.forward = element("button", "", this.root, "›");
    this.scrubber = element("input", "", this.root);
    this.clock = element("output", "", this.root);
    this.scrubber.type = "range";
    this.root.hidden = true;
    this.playing = false;
    this.toggle.onclick = () => (this.playing ? this.pause() : this.play());
    this.back.onclick = () => this.seek(this.frame - 1);
    this.forward.onclick = () => this.seek(this.frame + 1);
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
  }

  update(playback) {
    if (playback === this.playback) return;
    const atEnd = !this.playback || this.frame === this.last;
    this.playback = playback;
    this.root.hidden = !playback;
    if (!playback) {
      this.frame = undefined;
      return this.pause();
    }
    this.scrubber.max = this.last = playback.clock.length - 1;
    this.frame = atEnd ? this.last : Math.min(this.frame, this.last);
    for (const name of ["back", "forward", "scrubber"]) {
      this[name].setAttribute("aria-label", playback[name]);
    }
    this.showPlace();
  }

  showPlace() {
    this.scrubber.value = this.frame;
    setText(this.clock, this.playback.clock[this.frame]);
    setText(this.toggle, this.playback[this.playing ? "pause" : "play"]);
  }

  go(frame) {
    this.frame = Math.max(0, Math.min(frame, this.last));
    this.showPlace();
    this.onFrame(this.frame, !this.playing);
  }

  seek(frame) {
    this.playing = false;
    this.go(frame);
  }

  play() {
    const first = this.frame === this.last ? 0 : this.frame;
    const start = performance.now();
    const tick = () => {
      if (!this.playing || this.tick !== tick) return;
      const due = first + Math.floor(((performance.now() - start) * FRAMES_A_SECOND) / 1000);
      if (due >= this.last) return this.seek(this.last);
      if (due !== this.frame) this.go(due);
      requestAnimationFrame(tick);
    };
    this.playing = true;
    this.go(first);
    requestAnimationFrame((this.tick = tick));
  }

  pause() {
    this.playing = false;
    if (this.playback) this.go(this.frame);
  }
}
