// Keeps this tab's receipts for shared tables, so that a reload does not lose the way to delete them.
const SLOT = "regress-lab.receipts";

export default function ({ data, setStateValue }) {
  let kept = {};
  try {
    kept = JSON.parse(sessionStorage.getItem(SLOT)) ?? {};
    sessionStorage.setItem(SLOT, JSON.stringify({ ...kept, ...data.receipts }));
  } catch {
    // Where storage is blocked, receipts last as long as the visit.
  }
  // Python can only add an entry to the history, and Back would bring the delete key back.
  if (data.scrub) history.replaceState(history.state, "", location.pathname);
  if (data.scrub || Object.keys(kept).some((id) => !(id in data.receipts))) setStateValue("kept", kept);
}
