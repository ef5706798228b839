// The panel for one function: what it is, who calls it, and what it calls.

const FIRST_CALLS = 8;

// The weight of each function as a direct caller and callee of `f`.
function weighCalls(f, {tree, weights}) {
  const callerOf = node => tree.owner[tree.parent[node]];
  const list = keyOf => {
    const totals = tree.totals(weights, functions.length, keyOf);
    return functions.filter(other => totals[other.id])
        .map(other => [other, totals[other.id]]).sort((a, b) => b[1] - a[1]);
  };
  return {
    callers: list(node => tree.site[node] === f.id ? callerOf(node) : -1),
    callees: list(node => tree.isCall(node) && callerOf(node) === f.id
        ? tree.site[node] : -1),
  };
}

function drawCalls(group, calls, limit = FIRST_CALLS) {
  refill(group, () => {
    for (const [f, weight] of calls.slice(0, limit)) {
      const button = add(group, "button", "", "shrinking");
      add(button, "span", amount(weight), "number");
      addSwatch(button, colourOf(f));
      addShrinkingName(button, f);
      button.onclick = () => update({show: f.id});
    }
    if (calls.length > limit)
      add(group, "button", `Show more (${count(calls.length - limit)} left)`, "link")
          .onclick = () => drawCalls(group, calls, 8 * limit);
    if (!calls.length)
      add(group, "p", state.jit ? "None in JIT code." : "None in these samples.", "note");
  });
}

function describeCompileTime(f, objects) {
  const time = sum(objects, compileTimeOf);
  if (!time)
    return "none recorded";
  const others = new Set(objects.flatMap(object => object.members)
                                .filter(other => other !== f && other.size)).size;
  return amount(time) + (others ? `, with ${plural(others, "other function")}` : "");
}

function factsOf(f) {
  // In a comparison, each figure is given for both recordings.
  const both = valueOf =>
      currentViews().map((view, side) => valueOf(view, f.runs[side])).join(" → ");
  return Object.entries({
    "Old name": f.oldName,
    Symbol: f.symbol,
    Self: both(view => view.figure(view.self[f.id])),
    Total: both(view => view.figure(view.total[f.id])),
    Samples: both(view => count(view.samples[f.id])),
    Tier: f.tier,
    Label: f.label,
    [f.jit ? "Object" : "Library"]: f.object,
    Size: f.runs.some(run => run.size) &&
          both((view, run) => plural(run.size, "byte")),
    "Compile time": f.jit && both((view, run) => describeCompileTime(f, run.objects)),
  }).filter(([, value]) => value);
}

const drawAbout = cached((f, view) => {
  byId("whole-name").textContent = f.name;
  byId("copy").textContent = "Copy name";
  byId("facts").replaceChildren();
  for (const [term, value] of factsOf(f)) {
    add(byId("facts"), "dt", term);
    add(byId("facts"), "dd", value);
  }
  const {callers, callees} = weighCalls(f, view);
  drawCalls(byId("callers"), callers);
  drawCalls(byId("callees"), callees);
  byId("about").scrollTop = byId("detail").scrollTop = 0;
});

// Where the focus returns to when the panel closes.
let opener, timesOpened = 0;

const openOrClose = cached(isOpen => {
  const hadFocus = byId("detail").contains(document.activeElement);
  byId("detail").hidden = !isOpen;
  timesOpened += isOpen;
  // Under a mouse, the page must stay where it is.
  if (isOpen && document.activeElement.matches(":focus-visible"))
    document.activeElement.scrollIntoView({block: "nearest"});
  if (!isOpen && hadFocus)
    (opener?.isConnected ? opener : flame.element).focus();
});

function drawDetail() {
  const f = functions[state.show];
  openOrClose(Boolean(f));
  if (!f)
    return;
  byId("detail").classList.toggle("without-code", !f.jit &&
                                  !Array.isArray(runs[currentSide()].listingOf[f.id]));
  drawAbout(f, currentView());
  drawCode(f, currentSide(), currentView().isPart, timesOpened);
}

async function copyName() {
  // Selected, it can be copied by hand where the page may not use the clipboard.
  getSelection().selectAllChildren(byId("whole-name"));
  try {
    await navigator.clipboard.writeText(byId("whole-name").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Press Ctrl+C";
  }
}

function setUpDetail() {
  byId("overview").addEventListener("focusin", ({target}) => opener = target);
  byId("copy").onclick = copyName;
  byId("close").onclick = () => update({show: -1});
  roveAmong(byId("lines"));
  roveAmong(byId("callers"));
  roveAmong(byId("callees"));
}
