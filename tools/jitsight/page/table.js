// The sortable table. Rows are added as it is scrolled, since laying them out
// is most of what a step costs.

const LEAST_ROW_HEIGHT = 24, SPARE_ROWS = 6;

// No figure is much longer than the whole.
const TIME_WIDTH = 14 + 8 * Math.max(9, ...runs.map(
    run => amount(sum(run.samples, sample => sample.weight)).length));

function timeColumn(title, key, side = 0) {
  const valueOf = row => row.figures[side][key];
  return {title, valueOf, width: TIME_WIDTH + (isDiff ? 0 : 46), draw(cell, row) {
    cell.append(amount(valueOf(row)));
    if (isDiff)
      return;
    // Compile times are of all phases, so they are no share of one.
    if (key === "compile" && (state.phase >= 0 || state.jit))
      return;
    const share = percent(valueOf(row), currentView().whole);
    add(cell, "small", " " + share);
    cell.classList.add("bar");
    cell.style.setProperty("--share", share);
  }};
}

function changeColumn(title, key) {
  const changeOf = ({figures: [before, after]}) => after[key] - before[key];
  const valueOf = row => Math.abs(changeOf(row));
  return {title, valueOf, width: TIME_WIDTH + 16, draw(cell, row) {
    cell.append(signed(changeOf(row)));
    if (changeOf(row))
      cell.classList.add(changeOf(row) > 0 ? "worse" : "better");
  }};
}

function ratioColumn(key) {
  const ratioOf = ({figures: [before, after]}) =>
      after[key] === before[key] ? 0 : after[key] / before[key] - 1;
  const valueOf = row => Math.min(Math.abs(ratioOf(row)), Number.MAX_VALUE);
  return {title: "%", valueOf, width: 84, draw(cell, row) {
    const ratio = ratioOf(row);
    cell.append(ratio === Infinity ? "new" : (ratio > 0 ? "+" : "") + percent(ratio, 1));
  }};
}

function countColumn(title, key) {
  const valueOf = row => row.figures[0][key];
  return {title, valueOf, width: 84,
          draw: (cell, row) => cell.append(valueOf(row) ? count(valueOf(row)) : "–")};
}

function drawNameCell(cell, {name, isText, clues = [], f, colour}) {
  const found = f && findSites(state.find);
  const inlined = found && !found.isMatch[f.id] && found.inlinedIn.get(f);
  const button = add(cell, "button", "", "shrinking");
  addSwatch(button, colour);
  addShrinkingName(button, {
    short: name, isText,
    clues: inlined?.kind === INLINED ? ["inlines " + inlined.short, ...clues] : clues,
  });
  if (f && notesOf(f).length)
    add(button, "span", " " + notesOf(f).join(" "), "hint spare");
}

// The first column is the usual order.
const columnsOf = cached(by => {
  const isGroup = by !== "function";
  const figures = by === "line"
      ? isDiff ? [changeColumn("Change", "self"), ratioColumn("self"),
                  timeColumn("Old", "self"), timeColumn("New", "self", 1)]
               : [timeColumn("Time", "self"), countColumn("Samples", "samples")]
      : isDiff
      ? isGroup ? [changeColumn("Change", "total"), ratioColumn("total"),
                   timeColumn("Old total", "total"), timeColumn("New total", "total", 1),
                   changeColumn("Compile ±", "compile")]
                : [changeColumn("Change", "self"), ratioColumn("self"),
                   timeColumn("Old self", "self"), timeColumn("New self", "self", 1),
                   changeColumn("Total ±", "total")]
      : by === "thread" ? [timeColumn("Total", "total"), timeColumn("In JIT code", "inJIT"),
                           countColumn("Samples", "samples")]
      : isGroup ? [timeColumn("Total", "total"), timeColumn("Self", "self"),
                   timeColumn("Compile", "compile"), countColumn("Bytes", "size")]
                : [timeColumn("Self", "self"), timeColumn("Total", "total"),
                   countColumn("Samples", "samples"), countColumn("Bytes", "size")];
  return [...figures, {title: "Name", isName: true, draw: drawNameCell}];
});

const compareNames = new Intl.Collator("en", {numeric: true}).compare;

const filterRows = cached((rows, found) => {
  const isFound = f => found.isMatch[f.id] || found.inlinedIn.has(f);
  return found ? rows.filter(({f, part}) => f ? isFound(f) : part?.functions.some(isFound) ?? true)
               : rows;
});

const sortRows = cached((rows, column, reverse) => {
  const keyed = rows.map(row => ({
    row, value: column.valueOf?.(row), figures: row.figures.at(-1),
    // Native code would nearly always lead a table of the JIT's parts.
    rank: row.part?.jit === false ? 1 : 0,
  }));
  const compare = column.isName ? (a, b) => compareNames(a.row.name, b.row.name)
                                : (a, b) => b.value - a.value;
  const breakTie = (a, b) => b.self - a.self || b.total - a.total || b.compile - a.compile || 0;
  return keyed.sort((a, b) => a.rank - b.rank ||
                              (reverse ? compare(b, a) : compare(a, b)) ||
                              breakTie(a.figures, b.figures)).map(({row}) => row);
});

function addCell(row, tag, {isName, width}) {
  const cell = add(row, tag, "", isName ? "name" : "number");
  if (width)
    cell.style.cssText = `--width:${width}px;--grow:${width}`;
  return cell;
}

function drawHeadings(columns, sorted) {
  refill(byId("headings"), headings => {
    for (const column of columns) {
      const heading = addCell(headings, "th", column);
      if (column === sorted)
        heading.ariaSort = Boolean(column.isName) !== state.reverse
            ? "ascending" : "descending";
      add(heading, "button", column.title).onclick = () =>
          update({sort: column.title, reverse: column === sorted && !state.reverse});
    }
  });
}

// Goes by the window, because asking the table would lay out the page.
const rowsPerPage = () =>
    SPARE_ROWS + Math.ceil(Math.max(300, 0.34 * innerHeight) / LEAST_ROW_HEIGHT);

const rowOfElement = new WeakMap();
let drawMoreRows;

const drawRows = cached((rows, columns, sorted) => {
  drawHeadings(columns, sorted);
  let drawn = 0;
  drawMoreRows = () => {
    for (const row of rows.slice(drawn, drawn += rowsPerPage())) {
      const element = add(byId("rows"), "tr");
      element.style.setProperty("--colour", row.colour);
      columns.forEach(column => column.draw(addCell(element, "td", column), row));
      element.querySelector("button").tabIndex = -1;
      rowOfElement.set(element, row);
    }
  };
  refill(byId("rows"), drawMoreRows);
  if (!rows.length)
    add(add(byId("rows"), "tr"), "td", "No row is left by these choices.", "name note");
  byId("table").scrollTop = 0;
  byId("table-note").textContent = plural(rows.length, "row") +
      (columns.some(column => column.title.startsWith("Compile"))
           ? ". Total is running time, with callees. Compile is of all phases." : "");
});

function drawTable() {
  const columns = columnsOf(state.by);
  const sorted = columns.find(column => column.title === state.sort) ?? columns[0];
  byId("by").value = state.by;
  const rows = sortRows(rowsOf(currentViews(), state.by), sorted, state.reverse);
  drawRows(filterRows(rows, findSites(state.find)), columns, sorted);
  for (const element of byId("rows").children)
    element.classList.toggle("chosen", rowOfElement.get(element)?.f?.id === state.show);
}

function setUpTable() {
  const table = byId("table"), rows = byId("rows");
  groupings.forEach(by => add(byId("by"), "option", by));
  byId("by").onchange =
      () => update(byId("by").value === "line" && !state.mine ? switchToMine(true)
                   : {by: byId("by").value, sort: "", reverse: false});
  roveAmong(byId("headings"));
  roveAmong(rows);
  table.onscroll = () => {
    if (table.scrollTop + 2 * table.clientHeight > table.scrollHeight)
      drawMoreRows();
  };

  const rowAt = ({target}) => rowOfElement.get(target.closest("tr"));
  const showRowTip = (event, x, y) => {
    const {f, part, whole} = rowAt(event) ?? {};
    const about = f ? describe(f) : part?.clues.length && `${part.tier} ${part.label}`;
    whole ? showTip([whole, about].filter(Boolean), x, y) : hideTip();
  };
  rows.onclick = event => {
    if (!rowAt(event))
      return;
    event.target.closest("tr").querySelector("button").focus();
    update(rowAt(event).choose);
  };
  rows.onmousemove = event => showRowTip(event, event.clientX, event.clientY);
  rows.onmouseleave = hideTip;
  rows.addEventListener("focusout", hideTip);
  rows.addEventListener("focusin", event => {
    const {left, top} = event.target.getBoundingClientRect();
    if (event.target.matches(":focus-visible"))
      showRowTip(event, left, top + 8);
  });
}
