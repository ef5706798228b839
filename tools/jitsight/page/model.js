// The profile, as Export/PageData.cpp writes it, and its figures.

const profile = JSON.parse(byId("profile").textContent);
const {runs, threads, phases} = profile;
const isDiff = runs.length > 1;

// A table is one flat array, row after row.
function readRows(cells, columns, makeRow) {
  return Array.from({length: cells.length / columns}, (_, i) =>
      makeRow(i, ...cells.slice(i * columns, (i + 1) * columns)));
}

const NATIVE_COLOUR = "#c9cfda";
const TIER_COLOURS = ["#f7a860", "#78b7f0", "#7fd0a5", "#f0d264",
                      "#b3a6f2", "#f598a0", "#6fd3dc", "#b9cf6e"];

// The rows of `jitsight report --by`, for each of these groupings.
const PART_KINDS = ["label", "tier", "object"];
const byKind = valueOf =>
    Object.fromEntries(PART_KINDS.map((kind, i) => [kind, valueOf(kind, i)]));
const parts = byKind((kind, i) => readRows(
    profile.parts[i], 5, (id, name, jit, tier, label, largest) => ({
      id, name: profile.texts[name], jit: Boolean(jit), tier: profile.texts[tier],
      label: profile.texts[label], largest, functions: [],
    })));
const partsNumbered = ids => byKind((kind, i) => parts[kind][ids[i]]);

const functions = readRows(profile.functions, 8, (id, name, oldName, symbol, label, object, ...ids) => {
  const part = partsNumbered(ids);
  const f = {
    id, name, oldName, symbol, part, jit: part.tier.jit, tier: part.tier.name,
    label: profile.texts[label], object: profile.texts[object],
    runs: runs.map(run => ({size: run.sizes[id], objects: []})),
  };
  PART_KINDS.forEach(kind => part[kind].functions.push(f));
  return Object.assign(f, {owner: f, size: f.runs.at(-1).size});
});
nameFunctions(functions);

runs.forEach((run, side) => {
  run.samples = readRows(run.samples, 7, (i, leaf, jitLeaf, myLeaf, thread, phase, count, weight) =>
      ({leaf, jitLeaf, myLeaf, thread, phase, count, weight}));
  run.objects = readRows(run.objects, 6, (i, thread, compile, members, ...ids) => {
    const object = {thread, compile, members: members.map(id => functions[id]),
                    part: partsNumbered(ids)};
    new Set(object.members).forEach(f => f.runs[side].objects.push(object));
    return object;
  });
});

// What a frame can be: a function, or something within its `owner`. That is
// inlined code, or at the end of the user's stacks a line and what it called.
const INLINED = 0, LINE = 1, CALLEE = 2;
const sites = functions.concat(readRows(profile.innerSites, 3, (i, owner, kind, text) => {
  const name = profile.texts[text];
  return {id: functions.length + i, owner: functions[owner], inlined: true, kind, name,
          short: kind === LINE ? name : (kind === CALLEE ? "→ " : "") + shortName(name)};
}));

// In the order of the phases: running, optimising, code generation, the rest.
const PHASE_COLOURS = ["#f2923c", "#f6c994", "#5bb98b", "#3a6db3", "#2b4f82", "#5596e0",
                       "#86b8ee", "#b6d5f6", "#a58be0", "#e57f9b", "#b4bbc9", "#7d8594"];
const colourOfPhase = phase => PHASE_COLOURS[phase % PHASE_COLOURS.length];

// By name, so that a tier keeps its colour from one recording to the next.
const tiers = [...parts.tier].sort((a, b) => b.jit - a.jit || a.name.localeCompare(b.name));
tiers.forEach((tier, i) =>
    tier.colour = tier.jit ? TIER_COLOURS[i % TIER_COLOURS.length] : NATIVE_COLOUR);
const colourOf = f => f.part.tier.colour;

// From blue at -1, where all the time has gone, to red at 1, where all is new.
function colourOfChange(change) {
  return `color-mix(in srgb, ${change > 0 ? "#f4776c" : "#62a5f2"} ` +
         `${Math.round(100 * Math.abs(change))}%, #dcdfe6)`;
}

// Rounds as the command's printf does, which takes an exact tie to the even digit.
const oneDecimal = x => (Math.abs(x % 1) === 0.25 ? Math.trunc(10 * x) / 10 : x).toFixed(1);
const tenths = new Intl.NumberFormat(
    "en-US", {minimumFractionDigits: 1, maximumFractionDigits: 1}).format;
const compact = new Intl.NumberFormat(
    "en-US", {notation: "compact", maximumSignificantDigits: 4}).format;
const amount = weight =>
    profile.unit === "ns" ? tenths(oneDecimal(weight / 1e6)) + " ms" : compact(weight);
const signed = weight => (weight > 0 ? "+" : "") + amount(weight);
const percent = (part, whole) => oneDecimal(100 * part / (whole || 1)) + "%";

// Whether a tier or a label is worth showing beside a name.
const isTelling = text => text && text !== "[jit]";

// What the table shows after a function's name and clues.
const notesOf = f => (f.jit ? [f.tier, f.label] : [f.object])
    .filter(note => isTelling(note) && !f.clues.includes(note));

for (const kind of PART_KINDS)
  for (const part of parts[kind]) {
    const largest = functions[part.largest];
    part.short = largest?.object || part.name;
    part.clues = kind === "object" && part.jit
        ? [...largest ? [largest.short, ...largest.clues] : [],
           ...[part.tier, part.label].filter(isTelling)] : [];
  }

function describe(f) {
  const {size} = f.runs[currentSide()];
  return [f.tier, f.label, size && plural(size, "byte"), f.object]
      .filter(Boolean).join(" · ");
}

const trees = profile.trees.map(steps => new Tree(steps, sites));

const isInPhase = (part, phase) => part === phase || phases[part].partOf === phase;

// For each node of the first tree, the phase that all its samples are part of,
// or -1 if there is none.
const phasesOfNodes = cached(() => {
  const [{size, parent}] = trees, masks = new Int32Array(size);
  for (const {samples} of runs)
    samples.forEach(({leaf, phase}) => masks[leaf] |= 1 << phases[phase].partOf);
  for (let node = size - 1; node > 0; --node)
    masks[parent[node]] |= masks[node];
  return masks.map(mask => mask & (mask - 1) ? -1 : 31 - Math.clz32(mask));
});

// The figures of the samples that the controls leave.
class View {
  constructor(run, thread, phase, jit, mine) {
    const tree = this.tree = trees[mine ? 2 : Number(jit)];
    this.leafOf = sample => mine ? sample.myLeaf : jit ? sample.jitLeaf : sample.leaf;
    this.inAnyPhase = run.samples.filter(
        sample => this.leafOf(sample) > 0 && (thread < 0 || sample.thread === thread));
    this.kept = this.inAnyPhase.filter(sample => phase < 0 || isInPhase(sample.phase, phase));
    this.isPart = thread >= 0 || phase >= 0 || jit;

    this.weights = this.weigh(sample => sample.weight);
    this.counts = this.weigh(sample => sample.count);
    this.whole = this.weights[0];
    this.self = new Float64Array(functions.length);
    this.samples = new Float64Array(functions.length);
    for (const sample of this.kept) {
      const {id} = this.innermost(sample);
      this.self[id] += sample.weight;
      this.samples[id] += sample.count;
    }
    this.total = tree.totals(this.weights, functions.length,
                             node => tree.owner[node]);
  }

  // For each node, the sum of `amountOf` over the samples that pass through it.
  weigh(amountOf) {
    const values = new Float64Array(this.tree.size);
    for (const sample of this.kept)
      values[this.leafOf(sample)] += amountOf(sample);
    return this.tree.accumulate(values);
  }

  innermost(sample) {
    return functions[this.tree.owner[this.leafOf(sample)]];
  }

  // The user's line, and where its time went, as far as the sample has them.
  chargeOf(sample) {
    const {tree} = this;
    let node = this.leafOf(sample), callee;
    for (; tree.siteOf(node).kind === CALLEE; node = tree.parent[node])
      callee = tree.siteOf(node);
    const last = tree.siteOf(node);
    return {line: last.kind === LINE ? last : last.owner, callee};
  }

  figure(weight) {
    return `${amount(weight)} (${percent(weight, this.whole)})`;
  }
}

const viewsOf = cached((...choices) => runs.map(run => new View(run, ...choices)));
const currentViews = () => viewsOf(state.thread, state.phase, state.jit, state.mine);
const currentSide = () => state.old ? 0 : runs.length - 1;
const currentView = () => currentViews()[currentSide()];

const compileTimeOf = object =>
    state.thread < 0 || object.thread === state.thread ? object.compile : 0;
