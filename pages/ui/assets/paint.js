// Paints scatter traces on a 2D canvas as Plotly would draw them, on Plotly's own axes.

const DASHES = { solid: [], dash: [3, 3], dot: [1, 1], dashdot: [3, 1, 1, 1] };
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
// A diverging descent leaves the chart by more than a canvas can address.
const FAR = 2e4;

export function paint(canvas, layout, traces, cursor, look) {
  const { xaxis, yaxis } = layout;
  const ratio = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(layout.width * ratio), Math.round(layout.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, width, height);
  pen.save();
  pen.setTransform(ratio, 0, 0, ratio, xaxis._offset * ratio, yaxis._offset * ratio);
  pen.beginPath();
  pen.rect(0, 0, xaxis._length, yaxis._length);
  pen.clip();
  for (const trace of traces) {
    pen.globalAlpha = (trace.opacity ?? 1) * (trace.marker?.opacity ?? 1);
    PAINTERS[trace.mode](pen, trace, pixels(xaxis, trace.x), pixels(yaxis, trace.y), look);
  }
  if (cursor !== null) {
    const [x] = pixels(xaxis, [cursor]);
    pen.globalAlpha = 0.75;
    pen.fillStyle = look.ink;
    pen.fillRect(x - 0.75 * look.zoom, 0, 1.5 * look.zoom, yaxis._length);
  }
  pen.restore();
}

function pixels(axis, values) {
  return Float32Array.from(values, (value) => axis.c2p(value, true) ?? NaN);
}

const each = (value, index) => (typeof value === "object" ? value[index] : value);

const PAINTERS = {
  lines(pen, { line, fill, fillcolor }, xs, ys) {
    pen.beginPath();
    let [fromX, fromY] = [NaN, NaN];
    for (let i = 0; i < xs.length; i++) {
      const [x, y] = [xs[i], ys[i]];
      const near = Math.abs(x) < FAR && Math.abs(y) < FAR;
      const joined = Math.abs(fromX) < FAR && Math.abs(fromY) < FAR;
      if (near && joined) pen.lineTo(x, y);
      else if (Number.isFinite(x + y + fromX + fromY) && (near || joined)) {
        // Keep the direction of a stroke that leaves or enters the chart, and cut its length.
        const [x0, y0, x1, y1] = joined ? [fromX, fromY, x, y] : [x, y, fromX, fromY];
        const share = FAR / Math.hypot(x1 - x0, y1 - y0);
        pen.moveTo(x0 + (x1 - x0) * share, y0 + (y1 - y0) * share);
        pen.lineTo(x0, y0);
      } else if (near) pen.moveTo(x, y);
      [fromX, fromY] = [x, y];
    }
    if (fill) {
      pen.fillStyle = fillcolor;
      pen.fill();
    }
    pen.setLineDash(DASHES[line.dash].map((length) => length * Math.max(line.width, 3)));
    Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width, lineJoin: "bevel" });
    if (line.width) pen.stroke();
  },

  markers(pen, { marker }, xs, ys) {
    const { symbol = "circle", color, size } = marker;
    pen.setLineDash([]);
    Object.assign(pen, { lineWidth: 2, fillStyle: each(color, 0), strokeStyle: each(color, 0) });
    for (let i = 0; i < xs.length; i++) {
      const [x, y, radius] = [xs[i], ys[i], each(size, i) / 2];
      if (!(Math.abs(x) < FAR && Math.abs(y) < FAR)) continue;
      if (typeof color === "object") pen.fillStyle = pen.strokeStyle = each(color, i);
      pen.beginPath();
      if (symbol === "circle") pen.arc(x, y, radius, 0, 2 * Math.PI);
      else if (symbol === "square") pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
      else for (const [dx, dy] of [[1.3, 0], [0, 1.3], [-1.3, 0], [0, -1.3], [1.3, 0]]) {
        pen.lineTo(x + dx * radius, y + dy * radius);
      }
      if (symbol.endsWith("open")) pen.stroke();
      else pen.fill();
    }
  },

  text(pen, { text, textfont, textposition }, xs, ys, look) {
    pen.font = `${12 * look.zoom}px ${look.font}`;
    pen.textAlign = textposition.endsWith("left") ? "right" : "left";
    pen.textBaseline = textposition.startsWith("top") ? "bottom" : "middle";
    text.forEach((escaped, i) => {
      pen.fillStyle = each(textfont.color, i);
      pen.fillText(escaped.replace(/&\w+;/g, (entity) => ENTITIES[entity]), xs[i], ys[i]);
    });
  },
};
