// The flame graph. Only the rows that can be seen are in the document.

const ROW_HEIGHT = 19, LEAST_FRAME_WIDTH = 4, SHORT_TRUNK = 8;

// Each row's boxes, from left to right. A box is one `node`, or a `bundle` of
// callees of its parent that are too narrow to draw.
const layOutFlame = cached(({tree, weights}, zoom, from, to, pixels) => {
  const callees = node => tree.children(node).filter(child => weights[child])
                              .sort((a, b) => weights[b] - weights[a]);
  const path = [];
  for (let node = weights[zoom] ? zoom : 0; node >= 0; node = tree.parent[node])
    path.push(node);
  const rows = [];
  for (const node of path.reverse())
    rows.push([{node, left: 0, width: 1, depth: rows.length,
                parent: rows.at(-1)?.[0]}]);

  const [focus] = rows.at(-1), opened = callees(focus.node).slice(from, to);
  const whole = sum(opened, node => weights[node]) || weights[focus.node];
  for (let row = [focus]; row.length; row.length && rows.push(row)) {
    const parents = row.filter(box => !box.bundle);
    row = [];
    for (const parent of parents) {
      const isOpened = parent === focus && opened.length > 0;
      const nodes = isOpened ? opened : callees(parent.node);
      const widths = nodes.map(node => weights[node] / whole);
      let left = parent.left;
      for (const range of bundle(widths, LEAST_FRAME_WIDTH / pixels, 1 / 8)) {
        const box = {left, width: range.size, depth: rows.length, parent};
        if (range.isSmall) {
          box.bundle = nodes.slice(range.from, range.to);
          box.from = range.from + (isOpened ? from : 0);
        } else {
          box.node = nodes[range.from];
        }
        row.push(box);
        parent.child ??= box;
        left += range.size;
      }
    }
  }
  for (let box = focus; box.parent; box = box.parent)
    box.parent.child = box;
  return {rows, focus};
});

function currentFlame() {
  return layOutFlame(currentView(), state.zoom, state.from, state.to,
                     byId("flame").clientWidth);
}

function describeFrame({node, bundle}) {
  const view = currentView(), {tree, weights, counts} = view;
  const nodes = bundle ?? [node];
  const total = `Total ${view.figure(sum(nodes, n => weights[n]))}, ` +
                plural(sum(nodes, n => counts[n]), "sample");
  if (nodes.length > 1)
    return [plural(nodes.length, "narrow frame"),
            "The widest is " + tree.siteOf(nodes[0]).short, total];
  const site = tree.siteOf(node = nodes[0]);
  if (!site)
    return ["all", total];
  const lines = [
    site.name,
    site.inlined ? ["Inlined in ", "A line in ", "Called by "][site.kind] + site.owner.short
                 : describe(site),
    total, "Self " + view.figure(tree.selfOf(node, weights)),
  ];
  if (isDiff)
    lines.push("Change of total " + signed(changeAt(node)));
  return lines;
}

function changeAt(node) {
  const [before, after] = currentViews();
  return after.weights[node] - before.weights[node];
}

function colourOfFrame(node) {
  if (isDiff) {
    const most = Math.max(...currentViews().map(view => view.weights[node]));
    return colourOfChange(changeAt(node) / (most || 1));
  }
  const site = currentView().tree.siteOf(node);
  if (site?.owner.jit && site.kind !== CALLEE)
    return colourOf(site.owner);
  // Most of a real profile is native, and would be one grey mass.
  const phase = state.jit || state.mine ? -1 : phasesOfNodes()[node];
  return phase < 0 || phases[phase].isRunning ? NATIVE_COLOUR
      : `color-mix(in srgb, ${colourOfPhase(phase)} 30%, #dcdfe6)`;
}

function chooseFrame(node) {
  const site = currentView().tree.siteOf(node);
  update({...WHOLE_GRAPH, zoom: node, show: site?.owner.id ?? state.show});
}

const flame = new Picture(byId("flame"), {
  describe: describeFrame,
  open({node, bundle, parent, from}) {
    if (bundle?.length > 1)
      update({zoom: parent.node, from, to: from + bundle.length});
    else
      chooseFrame(node ?? bundle[0]);
  },
  step(box, key) {
    const row = currentFlame().rows[box.depth], at = row.indexOf(box);
    return {ArrowUp: box.parent, ArrowDown: box.child,
            ArrowLeft: row[at - 1], ArrowRight: row[at + 1]}[key];
  },
  reveal({depth}) {
    scrollFlameTo(depth, 0);
    drawFlame();
  },
});

// Leaves room for `rowsBelow` too, as far as there is any.
function scrollFlameTo(depth, rowsBelow) {
  const {element} = flame, top = depth * ROW_HEIGHT;
  const bottom = top + (1 + rowsBelow) * ROW_HEIGHT;
  element.scrollTop =
      clamp(element.scrollTop, Math.min(bottom - element.clientHeight, top), top);
}

const isLit = ({node, bundle}, tree, matches) =>
    bundle ? bundle.some(n => matches.within[n]) : matches.isMatch[tree.site[node]];

function drawFrame(box, pixels, {tree}, matches, chosen) {
  const {node, bundle} = box, site = tree.siteOf(node);
  const element = flame.draw(
      byId("frames"), box, colourOfFrame(node ?? bundle[0]),
      `left:${100 * box.left}%;width:${100 * box.width}%;` +
      `top:${box.depth * ROW_HEIGHT}px;height:${ROW_HEIGHT}px`, {
        bundle, inlined: site?.inlined, chosen: site?.id === chosen,
        match: matches && isLit(box, tree, matches),
        "above-match": matches?.within[node],
      });
  if (box.width * pixels < 24)
    return;
  const name = bundle ? nameBundle(tree.siteOf(bundle[0]), bundle.length) : site;
  addName(element, name ?? {short: "all"}, box.width * pixels / LETTER_WIDTH);
}

// A real host's stacks start alike for dozens of frames, which tell nothing.
function endOfTrunk(box) {
  while (box.child?.width > 0.75)
    box = box.child;
  return box;
}

const placeFlame = cached(({rows, focus}) => {
  byId("frames").style.height = rows.length * ROW_HEIGHT + "px";
  const fork = focus.node || state.to ? focus : endOfTrunk(focus);
  flame.cursor = fork.depth > focus.depth + SHORT_TRUNK ? fork : focus;
  if (fork.depth > focus.depth + SHORT_TRUNK)
    flame.element.scrollTop = (fork.depth - 1) * ROW_HEIGHT;
  else
    scrollFlameTo(focus.depth, Math.min(rows.length - focus.depth - 1, 9));
});

// Scrolls to the first row with a match, unless one can be seen already.
const revealMatches = cached(matches => {
  if (!matches?.nodes.length)
    return;
  const {tree} = currentView(), {scrollTop, clientHeight} = flame.element;
  const depths = currentFlame().rows.flat().filter(box => isLit(box, tree, matches))
                               .map(box => box.depth);
  if (depths.length && !depths.some(depth => depth * ROW_HEIGHT >= scrollTop &&
                                     (depth + 1) * ROW_HEIGHT <= scrollTop + clientHeight))
    scrollFlameTo(depths[0], 3);
});

const drawFlameRows = cached(({rows}, first, end, matches, chosen) => {
  const pixels = flame.element.clientWidth, view = currentView();
  byId("frames").replaceChildren();
  if (!view.whole)
    add(byId("frames"), "p", view.isPart
        ? "No sample is left by these choices."
        : "There are no samples.", "note");
  else
    for (const box of rows.slice(first, end).flat())
      drawFrame(box, pixels, view, matches, chosen);
});

function drawFlame() {
  const layout = currentFlame();
  placeFlame(layout);
  revealMatches(currentMatches());
  // In steps of several rows, so that not every scroll draws anew.
  const STEP = 4, {scrollTop, clientHeight} = flame.element;
  const first = STEP * Math.floor(scrollTop / ROW_HEIGHT / STEP);
  drawFlameRows(layout, first, first + STEP + Math.ceil(clientHeight / ROW_HEIGHT),
                currentMatches(), state.show);
  byId("unzoom").hidden = !layout.focus.node && !state.to;
}

function setUpFlame() {
  flame.element.onscroll = drawFlame;
  new ResizeObserver(drawFlame).observe(flame.element);
  byId("unzoom").onclick = () => {
    flame.element.focus();
    update(WHOLE_GRAPH);
  };
}
