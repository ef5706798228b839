// The heading, the phases and the controls.

function drawHeading() {
  const both = valueOf => runs.map(valueOf).join(" → ");
  const weightOf = (run, isCounted) =>
      sum(run.samples, sample => isCounted(sample) ? sample.weight : 0);
  const whole = run => weightOf(run, () => true);
  document.title = "JITSight: " + runs.at(-1).command;
  byId("command").textContent = isDiff
      ? `old: ${runs[0].command}\nnew: ${runs[1].command}` : runs[0].command;
  for (const text of profile.warnings)
    add(byId("warnings"), "li", "Warning: " + text + ".");
  for (const [value, label] of [
    [both(run => amount(whole(run))), "of " + profile.event],
    [both(run => count(sum(run.samples, sample => sample.count))), "samples"],
    [both(run => percent(weightOf(run, sample => sample.jitLeaf > 0), whole(run))),
     "in JIT code"],
    [both(run => count(sum(run.sizes, size => size))), "bytes of code"],
  ]) {
    const figure = add(byId("summary"), "div");
    add(figure, "dt", label);
    add(figure, "dd", value);
  }
}

function drawLegend() {
  const MOST = 8;
  const colours = isDiff ? [{name: "slower", colour: colourOfChange(1)},
                            {name: "faster", colour: colourOfChange(-1)}] : tiers;
  for (const {name, colour} of colours.slice(0, MOST)) {
    const item = add(byId("legend"), "li");
    addSwatch(item, colour);
    item.append(name);
  }
  if (colours.length > MOST)
    add(byId("legend"), "li", `and ${colours.length - MOST} more`);
}

const drawPhases = cached(views => {
  const weights = views.map(view => {
    const byPhase = phases.map(() => 0);
    view.inAnyPhase.forEach(sample => byPhase[sample.phase] += sample.weight);
    return byPhase;
  });
  const wholes = weights.map(byPhase => sum(byPhase, weight => weight));
  const totalsOf = phase => weights.map(byPhase =>
      sum([...phases.keys()], part => isInPhase(part, phase) ? byPhase[part] : 0));
  const shown = [...phases.keys()].filter(
      phase => phase === state.phase || totalsOf(phase).some(Boolean));

  byId("phase-bars").replaceChildren();
  for (const byPhase of weights) {
    const bar = add(byId("phase-bars"), "div");
    for (const phase of shown.filter(phase => byPhase[phase]))
      add(bar, "span").style.cssText = `--colour:${colourOfPhase(phase)};` +
          `width:${100 * byPhase[phase] / Math.max(...wholes)}%`;
  }
  refill(byId("phases"), group => shown.forEach(phase => {
    const button = add(group, "button");
    addSwatch(button, colourOfPhase(phase));
    const {name, partOf} = phases[phase];
    button.append(partOf === phase ? name : "of it " + name);
    add(button, "small", " " + totalsOf(phase).map(amount).join(" → ") +
        (isDiff ? "" : ` (${percent(totalsOf(phase)[0], wholes[0])})`));
    button.ariaPressed = phase === state.phase;
    button.onclick = () =>
        update({...WHOLE_GRAPH, phase: phase === state.phase ? -1 : phase});
  }));
});

function drawControls() {
  byId("thread").value = state.thread;
  byId("side").selectedIndex = currentSide();
  byId("jit-only").checked = state.jit;
  byId("my-code").checked = state.mine;

  const view = currentView();
  const conditions = [
    state.jit && "in JIT code itself", phases[state.phase]?.name,
    state.thread >= 0 && "thread " + threads[state.thread],
  ].filter(Boolean);
  byId("part").hidden = !view.isPart;
  byId("part").textContent = `Shares are of ${amount(view.whole)} in ` +
      `${plural(view.counts[0], "sample")}: ${conditions.join("; ")}.`;
}

function draw() {
  hideTip();
  drawControls();
  drawPhases(currentViews());
  drawSearch();
  drawFlame();
  drawTable();
  drawTreemap();
  drawDetail();
}

function setUpControls() {
  const thread = byId("thread");
  const busiest = [...groupBy(runs[0].samples, sample => sample.thread)]
      .map(([id, samples]) => [id, sum(samples, sample => sample.weight)])
      .sort((a, b) => b[1] - a[1]);
  thread.add(new Option("All threads", -1));
  for (const [id, weight] of threads.length ? busiest : [])
    thread.add(new Option(`${threads[id]}, ${amount(weight)}`, id));
  thread.hidden = !threads.length;
  thread.onchange = () => update({...WHOLE_GRAPH, thread: Number(thread.value)});

  byId("side").hidden = !isDiff;
  byId("side").onchange = () => update({old: !byId("side").selectedIndex});
  byId("jit-only").onchange =
      () => update({...state.mine ? switchToMine(false) : WHOLE_GRAPH,
                    jit: byId("jit-only").checked});
  byId("my-code").onchange = () => update(switchToMine(byId("my-code").checked));
  roveAmong(byId("phases"));
}

addEventListener("keydown", event => {
  if (event.key === "Escape") {
    event.preventDefault();
    update(state.show >= 0 ? {show: -1}
           : state.find ? {find: ""} : {...WHOLE_GRAPH, tier: -1, first: 0, last: 0});
  } else if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});
// The first click of two has changed what lies under the mouse.
addEventListener("click", event => {
  if (event.detail > 1 && event.target.closest("#flame, #treemap, #rows, #detail button"))
    event.stopPropagation();
}, {capture: true});

// A browser may put old values into the controls when it comes back to a page.
for (const type of ["popstate", "pageshow"])
  addEventListener(type, () => {
    readState();
    draw();
  });

readState();
drawHeading();
drawLegend();
setUpControls();
setUpSearch();
setUpFlame();
setUpTable();
setUpTreemap();
setUpDetail();
draw();
