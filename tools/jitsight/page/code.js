// A function's machine code beside its source, as `jitsight annotate` has them.

// Listings are packed some at a time, and unpacked when one is wanted.
const unpackListings = cached(async packed => {
  const bytes = Uint8Array.from(atob(packed), c => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(
      new DecompressionStream("gzip"))).json();
});

// Splits a list wherever `keyOf` changes.
function splitBy(items, keyOf) {
  const parts = [];
  items.forEach((item, i) => i && keyOf(item) === keyOf(items[i - 1])
      ? parts.at(-1).push(item) : parts.push([item]));
  return parts;
}

// `chain` goes from the function's own line to the one that was inlined last.
// The steps that it shares with the chain `before` it are left out.
function drawSource(cell, chain, before) {
  if (!chain.length)
    add(cell, "div", "no line", "hint");
  let same = 0;
  while (same < chain.length - 1 && chain[same] === before[same])
    ++same;
  const lastWithText = chain.findLastIndex(([, , , text]) => text);
  // A library without source is often inlined ten deep. That gets one line.
  let depth = 0, skipped = [];
  chain.forEach(([file, line, inlined, text], i) => {
    if (inlined && !text && i < chain.length - 1) {
      skipped.push(shortName(inlined));
      return;
    }
    if (i >= same) {
      const step = add(cell, "div", "", i === lastWithText ? "" : "brief");
      step.style.setProperty("--depth", Math.min(depth, 8));
      const place = line ? `${file.split("/").at(-1)}:${line}` : "no line";
      const callers = skipped.length ? ` (via ${skipped.join(", ")})` : "";
      add(step, "span", place + (inlined && " " + shortName(inlined)) + callers, "hint");
      step.append(" " + text);
      step.title = `${file}:${line} ${inlined}${callers}\n${text}`;
    }
    ++depth;
    skipped = [];
  });
}

function drawInstruction(cell, row, {self, hottest}) {
  const line = add(cell, "div", "", "instruction");
  add(line, "span", row.self ? percent(row.self, self) : "", "number");
  add(line, "span", row.self ? amount(row.self) : "", "number");
  add(line, "span", row.inCall ? amount(row.inCall) : "", "number in-call");
  add(line, "span", "0x" + row.offset.toString(16), "number offset");
  add(line, "span", "│".repeat(row.depth - row.isHead) + (row.isHead ? "┌" : ""), "loops");
  add(line, "span", row.text + (row.target && ` <${shortName(row.target)}>`));
  if (row.samples || row.target)
    line.title = `${plural(row.samples, "sample")}\n${row.target}`;
  if (row.self)
    line.style.setProperty("--share", 8 + 37 * row.self / hottest.self + "%");
  row.element = line;
}

function drawStretches(parent, rows, listing) {
  let before = [];
  for (const part of splitBy(rows, row => row.chain)) {
    const stretch = add(parent, "div", "", "stretch");
    drawSource(add(stretch, "div", "", "source"), part[0].chain, before);
    const cell = add(stretch, "div");
    part.forEach(row => drawInstruction(cell, row, listing));
    before = part[0].chain;
  }
}

// Unfolding shows no more than this at a time, to stay quick.
const MAX_UNFOLDED = 400;

function drawFold(parent, rows, listing) {
  const holder = add(parent, "div");
  const time = sum(rows, row => row.self);
  const button = add(holder, "button", `Show ${plural(rows.length, "more instruction")}` +
                                       (time ? `, ${amount(time)}` : ""), "fold");
  rows.forEach(row => row.fold = button);
  button.onclick = () => {
    byId("code").focus({preventScroll: true});
    button.remove();
    drawUnfolded(holder, rows, listing);
  };
}

function drawUnfolded(parent, rows, listing) {
  drawStretches(parent, rows.slice(0, MAX_UNFOLDED), listing);
  if (rows.length > MAX_UNFOLDED)
    drawFold(parent, rows.slice(MAX_UNFOLDED), listing);
}

const showInstruction = row => row.element?.scrollIntoView({block: "center"});

function drawHottestLines(hottestLines, lines, rows, listing) {
  byId("hottest").hidden = !hottestLines.length;
  refill(byId("lines"), group => {
    for (const [index, weight, hottest] of hottestLines) {
      const [file, line, , text] = lines[index];
      const button = add(group, "button", "", "shrinking");
      add(button, "span", percent(weight, listing.self), "number");
      add(button, "span", `${file.split("/").at(-1)}:${line}`, "hint");
      add(button, "span", " " + text, "spare");
      button.title = `${amount(weight)} at ${file}:${line}\n${text}`;
      button.onclick = () => {
        for (let fold; !rows[hottest].element && (fold = rows[hottest].fold);)
          fold.click();
        showInstruction(rows[hottest]);
      };
    }
  });
}

function drawListing(code, {lines, chains, instructions, hottestLines, advice}, notes) {
  chains = chains.map(chain => chain.map(i => lines[i]));
  const rows = instructions.map(
      ([offset, text, target, chain, depth, isHead, samples, self, inCall, isCold]) =>
      ({offset, text, target, chain: chains[chain], depth, isHead, samples, self,
        inCall, isCold}));
  const most = key => rows.reduce((a, b) => b[key] > a[key] ? b : a);
  const listing = {self: sum(rows, row => row.self), hottest: most("self")};
  const hasLines = lines.some(([, line]) => line);
  code.classList.toggle("no-lines", !hasLines);
  code.style.setProperty("--loops", most("depth").depth);

  const titles = add(code, "div", "", "stretch titles");
  add(titles, "div", "Source", "source");
  const columns = add(titles, "div", "", "instruction");
  for (const title of ["Share", "Self", "In call", "Offset"])
    add(columns, "span", title, "number");
  add(columns, "span", "", "loops");
  add(columns, "span", "Machine code");
  if (!hasLines)
    notes.push("This code has no lines. " + advice + ".");
  if (notes.length)
    add(titles, "p", notes.join(" "), "note");

  // In a long function, the hottest instruction is drawn and the rest can wait.
  const hottest = listing.self ? listing.hottest : most("inCall");
  const warm = rows.filter(row => !row.isCold), at = warm.indexOf(hottest);
  warm.forEach((row, i) => row.isCold = Math.abs(i - at) >= MAX_UNFOLDED / 2);
  for (const part of splitBy(rows, row => row.isCold))
    (part[0].isCold ? drawFold : drawStretches)(code, part, listing);
  drawHottestLines(hottestLines, lines, rows, listing);
  showInstruction(hottest);
}

function whyNoListing(f, place) {
  if (!f.jit && place === undefined)
    return "Native code is kept only if it is hot and has debug info.";
  if (place === null)
    return "The page had room for hotter functions only. " +
           "'jitsight annotate' shows this one.";
  return place ?? "The recording's profile has code only for functions that " +
      "were sampled, and that are in a jitdump or an image. Try 'jitsight disasm'.";
}

let latestRequest;

const drawCode = cached(async (f, side, isPart) => {
  const code = byId("code"), request = latestRequest = {};
  const {listingOf, listings} = runs[side], place = listingOf[f.id];
  code.replaceChildren();
  byId("hottest").hidden = true;
  code.ariaBusy = Array.isArray(place);
  if (!Array.isArray(place)) {
    add(code, "p", whyNoListing(f, place), "note");
    return;
  }
  const [batch, index, others] = place;
  const listing = (await unpackListings(listings[batch]))[index];
  if (request !== latestRequest)
    return;
  code.ariaBusy = false;
  drawListing(code, listing, [
    isPart && "These times are of the whole recording.",
    others && `This is the hottest of ${others + 1} versions of its code.`,
  ].filter(Boolean));
});
