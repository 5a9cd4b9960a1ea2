// Streamlit re-renders its whole page several times before it hands a component its data, which
// takes longer than the fit. So a panel that awaits an answer also watches for it on the socket.
// Nothing depends on this: the same message arrives the ordinary way a few frames later.
const OPENING = '{"size":"';
const SEARCHED_BYTES = 4096;
let listener;

export function expectAnswer(receive) {
  listener = receive;
}

function look({ data }) {
  if (!listener || !(data instanceof ArrayBuffer)) return;
  const head = new TextDecoder("latin1").decode(data.slice(0, SEARCHED_BYTES));
  const start = head.indexOf(OPENING);
  const size = parseInt(head.slice(start + OPENING.length), 10);
  if (start >= 0 && start + size <= data.byteLength) listener(new Uint8Array(data, start, size));
}

const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (...message) {
  // Adding the same listener again does nothing.
  this.addEventListener("message", look);
  return send.apply(this, message);
};
