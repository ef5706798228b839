// Small helpers. Text from the profile reaches the page through textContent only.

const byId = id => document.getElementById(id);
const sum = (items, valueOf) => items.reduce((n, item) => n + valueOf(item), 0);
const count = new Intl.NumberFormat("en-US").format;
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const clamp = (n, least, most) => Math.max(least, Math.min(n, most));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key))
      groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Returns a function that calls `compute` only when its arguments have changed.
function cached(compute) {
  let last, result;
  return (...now) => {
    if (!last || now.some((value, i) => value !== last[i]))
      result = compute(...last = now);
    return result;
  };
}

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className)
    element.className = className;
  return element;
}

function addSwatch(parent, colour) {
  add(parent, "span", "", "swatch").style.setProperty("--colour", colour);
}

// A short name's scope, if it has one, and the rest.
function splitScope(short) {
  const at = short.indexOf("::");
  return at < 0 ? ["", short] : [short.slice(0, at + 2), short.slice(at + 2)];
}

// Without room for it all, the scope is left out: it is what many have in common.
function addName(parent, {short, kind, clues}, letters) {
  const hint = clues?.length ? " " + clues.join(" ") : "";
  const fits = kind === LINE || short.length + Math.min(hint.length, 12) <= letters;
  parent.append(fits ? short : splitScope(short)[1] || short);
  if (hint)
    add(parent, "span", hint, "hint");
}

// The same where the room is not known. `parent` has the class "shrinking".
function addShrinkingName(parent, {short, isText, clues}) {
  const [scope, rest] = isText ? ["", short] : splitScope(short);
  if (scope)
    add(parent, "span", scope, "scope");
  add(parent, "span", rest);
  if (clues?.length)
    add(parent, "span", " " + clues.join(" "), "hint");
}

// Makes the buttons in `group` one stop of the Tab key. Arrows move among them.
function roveAmong(group) {
  const buttons = () => [...group.querySelectorAll("button")];
  group.addEventListener("focusin", ({target}) => makeTabStop(group, target));
  group.addEventListener("keydown", event => {
    const all = buttons(), at = all.indexOf(event.target);
    const to = {
      ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1,
      PageUp: at - 10, PageDown: at + 10, Home: 0, End: all.length,
    }[event.key];
    if (at < 0 || to === undefined || event.altKey)
      return;
    event.preventDefault();
    all[clamp(to, 0, all.length - 1)].focus();
  });
}

function makeTabStop(group, stop = group.querySelector("button")) {
  for (const button of group.querySelectorAll("button"))
    button.tabIndex = button === stop ? 0 : -1;
}

// Redraws a group of buttons, and leaves the focus at the same place in it.
function refill(group, fill) {
  const buttons = () => [...group.querySelectorAll("button")];
  const at = buttons().indexOf(document.activeElement);
  group.replaceChildren();
  fill(group);
  makeTabStop(group);
  if (at >= 0)
    (buttons()[at] ?? buttons()[0])?.focus({preventScroll: true});
}
