// The rows of the table, as `jitsight report --by` has them.
//
// The command has sorted the functions into rows. Only the sums are made here,
// since the reader chooses which samples count. A row has a `name`, a `whole`
// name, and for each recording its `figures`. `choose` says what choosing it
// changes.

const groupings = [
  "function", "label", "tier",
  // Neither stays the same from one run to the next.
  ...isDiff ? [] : ["object"], ...threads.length ? ["thread"] : [],
];

function functionRows(views) {
  const isListed = f => f.jit || views.some(view => view.total[f.id]);
  return functions.filter(isListed).map(f => ({
    name: f.short, clues: f.clues, whole: f.name, f, colour: colourOf(f), choose: {show: f.id},
    figures: views.map((view, side) => ({
      self: view.self[f.id], total: view.total[f.id],
      samples: view.samples[f.id], size: f.runs[side].size,
    })),
  }));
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
      inJIT: sum(samples, sample => view.innermost(sample).jit ? sample.weight : 0),
      samples: sum(samples, sample => sample.count),
    }],
  }));
}

const rowsOf = cached((views, by) =>
    by === "function" ? functionRows(views)
    : by === "thread" ? threadRows(views) : partRows(views, by));
