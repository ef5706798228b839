// The rows of the table, as `jitsight report --by` has them.
//
// The command has sorted the functions into rows. Only the sums are made here,
// since the reader chooses which samples count. A row has a `name`, a `whole`
// name, and for each recording its `figures`. `choose` says what choosing it
// changes.

const groupings = [
  "function", "line", "label", "tier",
  // Neither stays the same from one run to the next.
  ...isDiff ? [] : ["object"], ...threads.length ? ["thread"] : [],
];

// Names what took more than a tenth of the time of `samples`.
function mainCallees(view, samples) {
  const weigh = some => sum(some, sample => sample.weight), whole = weigh(samples);
  return [...groupBy(samples, sample => view.chargeOf(sample).callee?.short)]
      .map(([name, some]) => [name, weigh(some) / whole])
      .filter(([name, share]) => name && share > 0.1).sort((a, b) => b[1] - a[1])
      .map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
}

function functionRows(views) {
  const isListed = f => f.jit && !state.mine || views.some(view => view.total[f.id]);
  const newest = views.at(-1);
  const samplesOf = groupBy(state.mine ? newest.kept : [], sample => newest.innermost(sample));
  return functions.filter(isListed).map(f => ({
    name: f.short, whole: f.name, f, colour: colourOf(f), choose: {show: f.id},
    clues: [...f.clues, ...mainCallees(newest, samplesOf.get(f) ?? [])],
    figures: views.map((view, side) => ({
      self: view.self[f.id], total: view.total[f.id],
      samples: view.samples[f.id], size: f.runs[side].size,
    })),
  }));
}

// A line is one row wherever it was compiled.
function lineRows(views) {
  const rows = new Map();
  views.forEach((view, side) => {
    for (const [name, samples] of groupBy(view.kept, s => view.chargeOf(s).line.name)) {
      const {line} = view.chargeOf(samples.reduce((a, b) => b.weight > a.weight ? b : a));
      const f = line.owner, {figures} = rows.get(name) ??
          {figures: views.map(() => ({self: 0, samples: 0}))};
      figures[side] = {self: sum(samples, sample => sample.weight),
                       samples: sum(samples, sample => sample.count)};
      rows.set(name, {name: line.short, isText: true, whole: name, f, figures,
                      clues: mainCallees(view, samples), colour: colourOf(f),
                      choose: {show: f.id}});
    }
  });
  return [...rows.values()];
}

function partRows(views, by) {
  const rows = parts[by].map(part => ({
    name: part.short, clues: part.clues, whole: part.name, part, figures: [],
    colour: by === "label" && part.jit ? TIER_COLOURS[0]
        : parts.tier.find(tier => tier.name === part.tier).colour,
    choose: {by: "function", sort: "", reverse: false, find: queryFor(by, part)},
  }));
  const rowOf = Int32Array.from(functions, f => f.part[by].id);
  views.forEach((view, side) => {
    const {tree} = view;
    const totalsOf = weights =>
        tree.totals(weights, rows.length, node => rowOf[tree.owner[node]]);
    const all = totalsOf(view.weights), running = totalsOf(
        view.weigh(sample => phases[sample.phase].isRunning ? sample.weight : 0));
    rows.forEach(({part, figures}, i) => figures.push({
      self: sum(part.functions, f => view.self[f.id]),
      total: (part.jit ? running : all)[i],
      size: sum(part.functions, f => f.runs[side].size), compile: 0,
    }));
    for (const object of runs[side].objects)
      rows[object.part[by].id].figures[side].compile += compileTimeOf(object);
  });
  return rows.filter(({part, figures}) => (part.jit || !state.jit) &&
                     figures.some(f => f.total || f.compile || f.size));
}

function threadRows([view]) {
  return [...groupBy(view.kept, sample => sample.thread)].map(([thread, samples]) => ({
    name: threads[thread], whole: threads[thread], colour: TIER_COLOURS[0],
    choose: {...WHOLE_GRAPH, thread, by: "function", sort: "", reverse: false},
    figures: [{
      total: sum(samples, sample => sample.weight),
      inJIT: sum(samples, sample => sample.jitLeaf > 0 ? sample.weight : 0),
      samples: sum(samples, sample => sample.count),
    }],
  }));
}

const rowsOf = cached((views, by) =>
    by === "function" ? functionRows(views)
    : by === "line" ? lineRows(views)
    : by === "thread" ? threadRows(views) : partRows(views, by));
