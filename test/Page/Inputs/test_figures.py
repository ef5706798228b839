"""What the page says about make-engine-recording.py's profile."""
from browser import PageTest, ms, report


class Figures(PageTest):
    def frame(self, name):
        return self.hover(self.find("#frames .box", name))

    def test_heading(self):
        self.assertEqual(
            self.browser.title, "JITSight: engine '</title><b>' größe.sql"
        )
        self.assertEqual(
            self.texts("#summary dd")[:3], ["10,000.0 ms", "10,000", "13.5%"]
        )

    def test_tables_equal_the_command(self):
        self.check_tables("engine")
        self.check_phases("engine")

    def test_ties_are_rounded_as_by_printf(self):
        steps = list(range(-400, 400))
        self.assertEqual(
            self.verdict_of(
                f"window.verdict = {steps}"
                ".map(n => [percent(n, 2000), amount(n * 50000)])"
            ),
            [[f"{n / 20:.1f}%", f"{n / 20:.1f} ms"] for n in steps],
        )

    def test_a_thread_equals_the_command(self):
        self.choose("#thread", "worker (101)")
        self.check_tables("engine", "--thread=worker")
        self.check_phases("engine", "--thread=worker")

    def test_a_phase_shows_its_samples(self):
        self.click("#phases button", "code generation")
        self.assertEqual(
            self.text("#part"),
            "Shares are of 5,800.0 ms in 5,800 samples: code generation.",
        )
        self.assertEqual(
            self.frame("query_main")[2],
            "Total 5,800.0 ms (100.0%), 5,800 samples",
        )

    def test_native_frames_have_the_colour_of_their_phase(self):
        def colour(name):
            return self.find("#frames .box", name).value_of_css_property(
                "background-color"
            )

        self.assertEqual(
            colour("runOnMachineFunction"), colour("SimpleCompiler")
        )
        self.assertEqual(colour("MaterializationTask"), colour("main"))
        self.assertEqual(
            len(set(map(colour, ["main", "PassManager", "SimpleCompiler"]))), 3
        )

    def test_the_graph_opens_where_the_stacks_part(self):
        self.assertIn("all", self.texts("#frames .box"))
        self.click("#phases button", "linking")
        self.assertEqual(set(self.texts("#frames .box")), {"jitlink::link"})

    def test_a_label_leads_to_its_functions(self):
        self.choose("#by", "label")
        self.assertEqual(
            self.rows()[0],
            ["1,261.0 ms", "560.0 ms", "7,511.0 ms", "8,045", "q1"],
        )
        self.click("#rows button", "q1")
        self.assertEqual(
            [row[-1] for row in self.rows()],
            ["scan baseline q1", "scan O2 q1", "query_main baseline q1"],
        )

    def test_self_includes_inlined_code_everywhere(self):
        self.assertEqual(self.frame("scan")[3], "Self 400.0 ms (4.0%)")
        self.assertEqual(
            self.frame("hash")[1:],
            [
                "Inlined in scan",
                "Total 300.0 ms (3.0%), 300 samples",
                "Self 300.0 ms (3.0%)",
            ],
        )
        self.assertIn(
            ["400.0 ms", "450.0 ms", "400", "39", "scan baseline q1"],
            self.rows(),
        )

    def test_hidden_native_time_is_not_the_jits(self):
        self.click("#jit-only")
        self.assertEqual(
            self.frame("query_main")[2:],
            ["Total 1,051.0 ms (77.9%), 1,051 samples", "Self 0.0 ms (0.0%)"],
        )
        self.assertAlmostEqual(
            self.find("#frames .box", "scan baseline").rect["width"]
            / self.one("#frames").rect["width"],
            400 / 1350,
            2,
        )
        self.check_rows("function", "engine", "--jit-only")

    def test_a_cut_stays_marked_without_native_frames(self):
        self.click("#jit-only")
        self.search("[cut")
        self.assertIn("10.0 ms", self.text("#matches"))

    def test_frame_row_and_tile_open_one_panel(self):
        for selector, start in [
            ("#frames .box", "scan"),
            ("#rows button", "scan O2 q1"),
            ("#treemap .box", "scan O2 q2"),
        ]:
            self.open(self.page)
            self.click(selector, start)
            self.assertEqual(self.text("#detail:not([hidden]) h2"), "scan")
        self.assertEqual(
            self.facts(),
            {
                "Self": "60.0 ms (0.6%)",
                "Total": "60.0 ms (0.6%)",
                "Samples": "60",
                "Tier": "O2",
                "Label": "q2 <b>",
                "Object": "q2.opt",
                "Size": "7,000 bytes",
                "Compile time": "201.0 ms, with 2 other functions",
            },
        )

    def test_callers_and_callees(self):
        self.click("#rows button", "scan O2 q1")
        self.assertEqual(
            self.texts("#callers button"),
            [
                "150.0 mswork",
                "150.0 msscan O2 q1",
                "10.0 ms[cut: no unwind rule]",
            ],
        )
        self.click("#rows button", "scan baseline")
        self.assertEqual(self.texts("#callees button"), ["50.0 msmemcpy"])
        self.click("#callees button")
        self.assertEqual(self.facts()["Library"], "libc.so.6")
        self.assertEqual(
            self.texts("#callers button"), ["50.0 msscan baseline"]
        )

    def test_source_is_beside_the_code(self):
        self.click("#rows button", "scan baseline")
        code = self.code()
        self.assertEqual(
            [source for source, _ in code],
            [
                ["query.c:1 long sum = 0;"],
                ["query.c:2 while (--n) sum = hash(sum + *p);"],
                ["hash.h:1 hash return x * 31;"],
                ["query.c:2 while (--n) sum = hash(sum + *p);"],
                ["query.c:3 copy(&sum); // <b>", "lib.h:7 copy (via clone) "],
            ],
        )
        self.assertEqual(
            code[1][1],
            [["25.0%", "100.0 ms", "", "0x2", "┌", "addq (%rdi), %rax"]],
        )
        self.assertEqual(code[3][1][1][3:], ["0xb", "│", "jne +0x2"])
        self.assertEqual(
            code[4][1][0][2:], ["50.0 ms", "0xd", "", "callq 0x2000 <memcpy>"]
        )
        source, machine = self.one(".stretch + .stretch .source"), self.one(
            ".source + * > *"
        )
        self.assertLess(
            source.rect["x"] + source.rect["width"] - 1, machine.rect["x"]
        )
        self.assertEqual(self.text(".fold"), "Show 18 more instructions")
        self.click(".fold")
        self.assertEqual(self.code()[-1][1][-1][-1], "retq")

    def test_code_equals_annotate(self):
        self.click("#rows button", "scan baseline")
        self.check_code("engine", "baseline: scan [q1]")

    def test_missing_code_is_explained(self):
        self.click("#frames .box", "query_main")
        self.code()
        self.assertIn("Record with --ir", self.text("#code .note"))
        self.click("#rows button", "parse")
        self.assertIn("Native code is kept only", self.text("#code .note"))
        self.click("#rows button", "[unknown]")
        self.assertIn("Install its debug symbols", self.text("#code .note"))

    def test_comparison(self):
        self.open("diff.html")
        self.assertEqual(
            self.texts("#summary dd")[0], "10,000.0 ms → 9,785.0 ms"
        )
        self.assertEqual(
            self.rows()[:2],
            [
                [
                    "-240.0 ms",
                    "-60.0%",
                    "400.0 ms",
                    "160.0 ms",
                    "-240.0 ms",
                    "scan baseline q1",
                ],
                [
                    "+25.0 ms",
                    "+62.5%",
                    "40.0 ms",
                    "65.0 ms",
                    "+25.0 ms",
                    "julia_f_977 O2 q2 <b>",
                ],
            ],
        )
        self.assertEqual(
            self.frame("query_main")[-1], "Change of total -240.0 ms"
        )
        for by, key in [
            ("function", "self"),
            ("label", "total"),
            ("tier", "total"),
        ]:
            self.choose("#by", by)
            self.assertEqual(
                sorted(row[2:4] for row in self.rows() if row[0] != "0.0 ms"),
                sorted(
                    [ms(row["old"][key]), ms(row["new"][key])]
                    for row in report("--diff", "engine", "new", "--by", by)[
                        "rows"
                    ]
                    if row[key]
                ),
            )

    def test_both_sides_of_a_comparison_have_their_code(self):
        self.open("diff.html")
        self.click("#rows button", "julia_f")
        self.assertEqual(self.facts()["Old name"], "julia_f_812")
        self.click("#rows button", "scan baseline")
        self.assertEqual(self.code()[2][1][0][1], "60.0 ms")
        self.choose("#side", "Draw the old")
        self.assertEqual(self.code()[2][1][0][1], "300.0 ms")

    def test_a_removed_function_is_found_in_the_old_recording(self):
        self.open("removed.html")
        self.search("<img")
        self.assertEqual(
            self.text("#matches"),
            "Found 1 function: 39.0 ms (0.4%) with callees, in the old "
            "recording only.",
        )
        self.assertEqual(self.rows()[0][:2], ["-39.0 ms", "-100.0%"])

    def test_warnings_equal_the_command(self):
        for page, count, arguments in [
            ("report.html", 0, ["engine"]),
            ("gaps.html", 3, ["gaps", "--jit-only"]),
            ("removed.html", 2, ["--diff", "engine", "gaps"]),
        ]:
            self.open(page)
            wanted = report(*arguments)["warnings"]
            self.assertEqual(len(wanted), count)
            self.assertEqual(
                self.texts("#warnings li"),
                [f"Warning: {text}." for text in wanted],
            )

    def test_compile_time_is_no_share_of_a_phase(self):
        self.choose("#by", "label")
        cell = "#rows tr:first-child td:nth-child(3)"
        self.assertEqual(self.text(cell), "7,511.0 ms 75.1%")
        self.click("#phases button", "JIT code")
        self.assertEqual(self.text(cell), "7,511.0 ms")

    def test_no_label_leads_to_jit_code_alone(self):
        self.choose("#by", "label")
        self.click("#rows button", "[no label]")
        self.assertEqual(self.text("#table-note"), "10,003 rows")

    def test_lines_are_ranked_as_by_annotate(self):
        self.click("#rows button", "scan baseline")
        self.code()
        self.assertEqual(
            self.texts("#lines button"),
            [
                "75.0%hash.h:1 return x * 31;",
                "25.0%query.c:2 while (--n) sum = hash(sum + *p);",
            ],
        )

    def test_a_recording_of_version_1(self):
        self.open("première version.html")
        self.assertEqual(
            self.texts("#summary dd")[1:], ["100", "96.0%", "1,000"]
        )
        self.assertEqual(self.frame("scan größer")[3], "Self 0.0 ms (55.0%)")
        self.assertFalse(self.one("#thread").is_displayed())

    def test_no_samples(self):
        self.open("empty.html")
        self.assertEqual(self.texts("#frames *"), ["There are no samples."])
