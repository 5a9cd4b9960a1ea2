// Small DOM chores. Text is only ever set through textContent, so it stays text.

export function element(tag, className, parent, text) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (text !== undefined) made.textContent = text;
  parent?.append(made);
  return made;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Keep one view for each item, in order, without touching those that stay.
export function reconcile(parent, views, items, keyOf, create, update) {
  const keys = items.map(keyOf);
  for (const [key, view] of views) {
    if (keys.includes(key)) continue;
    view.dispose?.();
    view.root.remove();
    views.delete(key);
  }
  keys.forEach((key, index) => {
    if (!views.has(key)) views.set(key, create(items[index]));
    const { root } = views.get(key);
    if (parent.children[index] !== root) parent.insertBefore(root, parent.children[index] ?? null);
  });
  keys.forEach((key, index) => update(views.get(key), items[index]));
}

const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array };

// A JSON.parse reviver for arrays in Plotly's base64 form.
export function unpack(_, value) {
  if (value?.bdata === undefined) return value;
  const text = atob(value.bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const flat = new ARRAYS[value.dtype](bytes.buffer);
  if (!value.shape) return flat;
  const [rows, columns] = value.shape.split(",").map(Number);
  return Array.from({ length: rows }, (_, row) => flat.subarray(row * columns, (row + 1) * columns));
}
