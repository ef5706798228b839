// Runs in the page. Leaves in window.verdict how many names were searched for,
// and those that did not find their own functions.
{
  const drawn = draw => {
    const element = document.createElement("div");
    draw(element);
    return element.textContent;
  };
  const inTable = row => drawn(element => drawNameCell(element, row));
  const missed = [];
  let checked = 0;
  const check = (text, isFound, mine = false) => {
    ++checked;
    if (!isFound(findSitesIn(text, mine).isMatch))
      missed.push(text);
  };

  // A hundred of these stand for the ten thousand.
  for (const site of sites.filter(site => !/^tiny_.../.test(site.name)))
    for (const text of new Set([
      site.name,
      ...[0, Infinity].map(room => drawn(element => addName(element, site, room))),
      ...site.inlined ? [] : [inTable({name: site.short, clues: site.clues, f: site})],
    ]))
      check(text, isMatch => isMatch[site.id], Boolean(site.kind));

  for (const kind of PART_KINDS)
    for (const row of partRows(currentViews(), kind)) {
      const own = row.part.functions;
      check(inTable(row), isMatch => own.every(f => isMatch[f.id]));
      // Choosing the row leads to no other functions.
      check(row.choose.find, isMatch => own.every(f => isMatch[f.id]) &&
                                        sum(isMatch, flag => flag) === own.length);
    }
  window.verdict = [checked, missed];
}
