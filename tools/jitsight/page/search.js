// What the search box finds, and the sentence that explains it.

const plain = text => text.trim().toLowerCase().replace(/\s+/g, " ");

const shownName = ({short, clues = []}, notes = []) => [short, ...clues, ...notes].join(" ");

// Finds this part alone, though another may differ from it only in case.
const queryFor = (kind, part) => `${kind}:"${shownName(part)}"`;

// Each site and part answers to its whole name, and to what the page shows of
// it: its short name, and then what tells it from others.
const spellingsOf = cached(() => {
  const spell = (item, notes) => ({
    item, whole: plain(item.name), old: plain(item.oldName ?? ""),
    symbol: plain(item.symbol ?? ""),
    shortLength: plain(item.short).length, shown: plain(shownName(item, notes)),
  });
  return {
    site: sites.map(site => spell(site, site.inlined ? [] : notesOf(site))),
    ...byKind(kind => parts[kind].map(part => spell(part))),
  };
});

function findAll(kind, test) {
  return spellingsOf()[kind].filter(test).map(({item}) => item);
}

const containing = text => ({whole, old, symbol, shown, shortLength}) =>
    whole.includes(text) || old.includes(text) || symbol.includes(text) ||
    shown.slice(0, shortLength + text.length - 1).includes(text);
const called = text => ({whole, shown}) => whole === text || shown === text;

// The functions in the labels, tiers, objects and libraries that `typed` means.
function findPlaces(typed, kind, hasNames) {
  const text = plain(typed);
  const within = (kinds, test) =>
      kinds.flatMap(kind => findAll(kind, test)).flatMap(part => part.functions);
  const inLibraries = test => functions.filter(f => !f.jit && test(f.object.toLowerCase()));
  const loosely = kinds => [
    ...within(kinds, containing(text)),
    ...kinds.includes("object") ? inLibraries(file => file.includes(text)) : [],
  ];
  if (kind) {
    const [, quoted] = typed.match(/^"(.*)"$/s) ?? [];
    if (quoted === undefined)
      return loosely([kind]);
    const exact = within([kind], ({item}) => shownName(item) === quoted);
    return exact.length ? exact : within([kind], called(plain(quoted)));
  }
  // A part of a tier's or a file's name would light up whole programs. A
  // library answers to its name up to a dot: "libc" for "libc.so.6".
  const found = [
    ...within(["label"], spelling => spelling.item.label && containing(text)(spelling)),
    ...within(PART_KINDS, called(text)),
    ...functions.filter(f => f.jit && f.object.toLowerCase() === text),
    ...inLibraries(file => (file + ".").startsWith(text + ".")),
  ];
  return found.length || hasNames ? found : loosely(PART_KINDS);
}

// Returns the sites that have the text in their `name`, and those that are in
// a `place` of that name.
const findSites = query => findSitesIn(query, state.mine);
const findSitesIn = cached((query, mine) => {
  const text = plain(query);
  if (!text)
    return null;
  const [, kind, value = text] = query.trim().match(/^(label|tier|object):(?!:)\s*(.*)/is) ?? [];
  const name = findAll("site", containing(text)).filter(site => mine || !site.kind);
  const place = [...new Set(findPlaces(value, kind?.toLowerCase(), name.length > 0))];
  const isMatch = new Uint8Array(sites.length), inlinedIn = new Map();
  for (const site of [...name, ...place]) {
    isMatch[site.id] = 1;
    if (site.inlined)
      inlinedIn.set(site.owner, site);
  }
  return {name, place, isMatch, inlinedIn};
});

// Adds the outermost matching `nodes`, heaviest first, and for each node the
// number of matches `within` it.
function matchNodes(found, {tree, weights}) {
  if (!found)
    return null;
  const within = new Int32Array(tree.size), nodes = [];
  for (let node = 1, inside = 0; node < tree.size; ++node) {
    if (!weights[node] || !found.isMatch[tree.site[node]])
      continue;
    within[node] = 1;
    if (node >= inside) {
      nodes.push(node);
      inside = tree.end[node];
    }
  }
  nodes.sort((a, b) => weights[b] - weights[a]);
  return {...found, nodes, within: tree.accumulate(within)};
}
const findNodes = cached(matchNodes);

const currentMatches = () => findNodes(findSites(state.find), currentView());

function explainMatches(matches, view) {
  const {name, place, nodes} = matches;
  if (!name.length && !place.length)
    return "No function, inlined function, label, tier, object or library has " +
           "that name. Native and inlined functions are known only if sampled.";
  const clauses = [];
  const inlined = name.filter(site => site.inlined);
  if (name.length > inlined.length)
    clauses.push(plural(name.length - inlined.length, "function"));
  if (inlined.length)
    clauses.push((inlined.some(site => site.kind) ? "code in " : "code inlined in ") + plural(
        new Set(inlined.map(site => site.owner)).size, "function"));
  if (place.length) {
    const objects = new Set(place.map(f => f.object));
    clauses.push(`${plural(place.length, "function")} in ` + (objects.size > 1
        ? plural(objects.size, "object") : place[0].object || "that group"));
  }
  const found = "Found " + clauses.join(", and ");
  if (nodes.length)
    return `${found}: ${view.figure(sum(nodes, node => view.weights[node]))} ` +
           `with callees, at ${plural(nodes.length, "place")} in the graph.`;
  for (const other of currentViews().filter(other => other !== view)) {
    const weight = sum(matchNodes(matches, other).nodes, node => other.weights[node]);
    if (weight)
      return `${found}: ${other.figure(weight)} with callees, in the ` +
             `${state.old ? "new" : "old"} recording only.`;
  }
  if (state.mine)
    return found + ", in none of the frames of your own code.";
  if (state.jit && [...name, ...place].every(site => !site.owner.jit))
    return found + ", but native frames are hidden.";
  return `${found}, in none of the samples${view.isPart ? " that are shown" : ""}.`;
}

// Zooms to the next place that matches.
function visitMatch(step) {
  const {nodes} = currentMatches() ?? {};
  if (!nodes?.length)
    return;
  const at = nodes.indexOf(state.zoom);
  chooseFrame(nodes.at(((at < 0 && step < 0 ? 0 : at) + step) % nodes.length));
  // The panel has taken the lower half of the window.
  currentFlame().focus.element?.scrollIntoView({block: "nearest"});
}

function drawSearch() {
  const matches = currentMatches();
  if (byId("search").value !== state.find)
    byId("search").value = state.find;
  byId("found").hidden = !matches;
  byId("matches").value = matches ? explainMatches(matches, currentView()) : "";
  byId("next").hidden = !matches?.nodes.length;
}

function setUpSearch() {
  const search = byId("search");
  search.oninput = () => update({find: search.value}, Boolean(search.value));
  search.onkeydown = ({key, shiftKey}) => {
    if (key === "Enter")
      visitMatch(shiftKey ? -1 : 1);
  };
  byId("next").onclick = () => visitMatch(1);
}
