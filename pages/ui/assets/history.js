// Changing page leaves an address with no analysis in it, until Python writes one a moment later.
// Overwriting such entries means that every stop on Back and Forward is a whole analysis.
const push = history.pushState.bind(history);
history.pushState = (...entry) => (location.search ? push(...entry) : history.replaceState(...entry));
