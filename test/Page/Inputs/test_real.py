"""A recording of lli, whose figures are not known in advance."""
import re
import subprocess

from browser import PageTest, jitsight, report


class Real(PageTest):
    def test_tables_equal_the_command(self):
        self.check_tables("real")
        self.check_phases("real")

    def test_code_equals_annotate(self):
        self.click("#jit-only")
        self.check_rows("function", "real", "--jit-only")
        self.click("#rows button")
        self.check_code("real", self.text("#whole-name"))

    def test_an_object_leads_to_its_functions(self):
        """A lazy JIT gives all its objects one name."""
        self.choose("#by", "object")
        self.click("#rows button", "program.ll main")
        names = [row[-1] for row in self.all_rows() if "@" not in row[-1]]
        self.assertEqual([name.split()[0] for name in names], ["main"])

    def test_every_shown_name_finds_its_function(self):
        self.assertGreater(self.check_search(), 200)

    def test_no_figure_is_clipped(self):
        for width in [1280, 420]:
            self.resize(width, 900)
            clipped = self.run_script(
                "return [...document.querySelectorAll('#table .number')]"
                ".filter(cell => cell.scrollWidth > cell.clientWidth)"
                ".map(cell => cell.textContent)"
            )
            self.assertEqual(clipped, [], width)

    def test_names_are_short_and_distinct(self):
        self.click("#jit-only")
        names = [row[-1] for row in self.all_rows()]
        self.assertGreater(len(names), 50)
        self.assertEqual(len(set(names)), len(names))
        self.assertEqual(
            [
                name
                for name in names
                if "<" in name.split("‹")[0] and "operator<" not in name
            ],
            [],
        )

    def test_pprof_has_the_same_phases(self):
        jitsight("report", "real", "--pprof", "real.pb.gz")
        tags = subprocess.run(
            [
                "go",
                "tool",
                "pprof",
                "-tags",
                "-tagshow=phase",
                "-sample_index=samples",
                "real.pb.gz",
            ],
            check=True,
            text=True,
            stdout=subprocess.PIPE,
        ).stdout
        self.assertEqual(
            {
                name: float(count)
                for count, name in re.findall(
                    r"([\d.]+) *\(.*?%\): (.*)", tags
                )
            },
            {
                row["name"]: row["samples"]
                for row in report("real", "--by=phase")["rows"]
                if row["samples"]
            },
        )
