// Streamlit sends this with every message, so it only fetches the real panel, once.
const address = (path) => new URL(`component/${path}`, document.baseURI).href;

function loadPlotly() {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address("PLOTLY") });
    Object.assign(script, { onload: () => resolve(window.Plotly), onerror: reject });
    document.head.append(script);
  });
}

export default function (component) {
  const ready = (window.regressLab ??= Promise.all([import(address("PANEL")), loadPlotly()]));
  ready.catch(() => delete window.regressLab);
  if (!component.data) return;
  ready.then(([panel, Plotly]) => panel.render(component, Plotly));
  return () => ready.then(([panel]) => panel.dispose(component.parentElement));
}
