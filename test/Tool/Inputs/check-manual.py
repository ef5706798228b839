"""check-manual.py CHECKOUT: compares the manual with the command."""
import re
import subprocess
import sys
from pathlib import Path


def help_of(*command):
    return subprocess.check_output(["jitsight", *command, "--help"], text=True)


def flags_in(section, title):
    rows = re.findall(rf"^\| {title} \|.*\n.*\n((?:\|.*\n)+)", section, re.M)
    cells = re.findall(r"^\| (.*?) \|", "".join(rows), re.M)
    return re.findall(r"`(--?[\w-]+)", " ".join(cells))


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in titles}


top = Path(sys.argv[1])
reference = (top / "docs/reference.md").read_text()
sections = dict(re.findall(r"^## jitsight (\w+)\n(.*?)(?=^## )", reference,
                           re.M | re.S))
assert sorted(sections) == re.findall(r"^  ([a-z]+) ", help_of(), re.M)
for command, section in sections.items():
    listed = flags_in(section, "Option")
    if command in ("report", "annotate"):
        listed += flags_in(sections["report"], "Filter")
    shown = re.findall(r"^  (?!--help)(--?[\w-]+)", help_of(command), re.M)
    assert sorted(listed) == sorted(shown), (command, set(listed) ^ set(shown))

for page in [*top.glob("*.md"), *top.glob("docs/*.md")]:
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), (page, path)
        assert not anchor or anchor in anchors_of(target), (page, path, anchor)
