// All that the reader has chosen. It lives in the address, so that Back undoes
// a step and a link shows the same, and the controls are drawn from it alone.

const DEFAULT_STATE = {
  // Which samples count.
  thread: -1, phase: -1, jit: false, mine: profile.opensWithMyCode, old: false,
  find: "",
  // The flame graph's node, and the range of its callees.
  zoom: 0, from: 0, to: 0,
  // The treemap's tier, and the range of its functions.
  tier: -1, first: 0, last: 0,
  by: profile.opensWithMyCode ? "line" : "function", sort: "", reverse: false,
  // The function in the detail panel.
  show: -1,
};
const WHOLE_GRAPH = {zoom: 0, from: 0, to: 0};
let state, wasTyping;

function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  state = {...DEFAULT_STATE};
  wasTyping = false;
  for (const [key, usual] of Object.entries(DEFAULT_STATE)) {
    const text = given.get(key);
    if (text !== null && typeof usual !== "number")
      state[key] = typeof usual === "string" ? text : text !== "false";
    else if (/^\d+$/.test(text))
      state[key] = Number(text);
  }
  // The address may be that of an earlier page in the same file.
  const check = (key, isValid) => isValid || (state[key] = DEFAULT_STATE[key]);
  check("old", isDiff);
  check("thread", state.thread < threads.length);
  check("phase", state.phase < phases.length);
  check("show", state.show < functions.length);
  check("by", groupings.includes(state.by));
  check("jit", !state.mine);
  if (state.by === "line" && !state.mine)
    state.by = "function";
}

// Only the user's own code has a table by line.
const switchToMine = mine => ({
  ...WHOLE_GRAPH, mine, jit: false, by: mine ? "line" : "function", sort: "", reverse: false,
});

// The changes of one stretch of typing are one step for Back.
function update(changes, isTyping = false) {
  if (Object.keys(changes).every(key => changes[key] === state[key]))
    return;
  state = {...state, ...changes};
  const hash = "#" + new URLSearchParams(Object.entries(state).filter(
      ([key, value]) => value !== DEFAULT_STATE[key]));
  history[isTyping && wasTyping ? "replaceState" : "pushState"](null, "", hash);
  wasTyping = isTyping;
  draw();
}
