"""Finding one's way through make-engine-recording.py's profile."""
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from browser import PageTest, ms, report


class Use(PageTest):
    def focused(self):
        return self.browser.switch_to.active_element

    def assert_in_window(self, element):
        self.assertTrue(
            self.run_script(
                "const box = arguments[0].getBoundingClientRect();"
                "return box.width > 0 && box.left >= 0 && box.top >= 0 &&"
                "       box.right <= innerWidth && box.bottom <= innerHeight",
                element,
            )
        )

    def assert_uncovered(self, element):
        self.assertTrue(
            self.run_script(
                "const box = arguments[0].getBoundingClientRect();"
                "return arguments[0].contains(document.elementFromPoint("
                "    box.left + box.width / 2, box.top + box.height / 2))",
                element,
            )
        )

    def test_every_shown_name_finds_its_function(self):
        for page in "report.html", "diff.html", "namesakes.html":
            self.open(page)
            self.assertGreater(self.check_search(), 100)

    def test_my_code(self):
        self.open("julia.html")
        self.search("julia_twirl_40")
        self.click("#rows button", "twirl")
        self.assertEqual(self.facts()["Symbol"], "julia_twirl_40")
        self.press(Keys.ESCAPE, Keys.ESCAPE)
        self.one("#my-code").click()
        wanted = report("julia", "--my-code", "--by=line")["rows"]
        lines = self.rows()
        self.assertCountEqual([row[0] for row in lines],
                              [ms(r["self"]) for r in wanted if r["self"]])
        self.assertEqual(
            lines[0][-1],
            "farm.jl:4  → dispatch 60% → allocation 20% → collection 20%")
        self.assertIn("→ dispatch", self.texts("#frames > *"))

        self.open("mine.html")
        self.assertEqual(self.rows(), lines)
        self.one("#my-code").click()
        self.browser.refresh()
        self.check_rows("function", "julia")

    def test_a_row_is_told_from_its_namesakes(self):
        self.open("namesakes.html")
        for by, name, found in [
            ("label", "SELECT 1", "label: f"),
            ("label", "select  1", "main::lambda"),
            ("object", "same.o O2", "Column::sum"),
        ]:
            self.choose("#by", by)
            self.click("#rows button", name)
            [row] = self.rows()
            self.assertRegex(row[-1], "^" + found)
            self.press(Keys.ESCAPE)
        self.search("sum")
        self.assertIn("2 functions, and 1 function in", self.text("#matches"))

    def test_a_part_of_a_label_finds_it(self):
        # The text is in the name of a function too.
        self.search("<")
        self.assertIn("3 functions in q2.opt", self.text("#matches"))
        for text, count in ("label:q", 6), ('label:"q1"', 3), ("tier:o", 4):
            self.press(Keys.ESCAPE)
            self.one("#search").send_keys(text)
            self.assertIn(f"Found {count} functions", self.text("#matches"))

    def test_a_match_is_brought_into_view(self):
        self.click("#phases button", "linking")
        self.search("query_main")
        self.assert_uncovered(self.one("#frames .match"))
        self.resize(1280, 560)
        self.open(self.page)
        self.search("rare")
        self.press(Keys.ENTER)
        self.assert_uncovered(self.one("#frames .match"))

    def test_a_narrow_window_opens_at_the_hottest_instruction(self):
        self.resize(600, 500)
        self.search("scan baseline")
        self.press(Keys.ENTER)
        self.code()
        self.assert_uncovered(self.find(".instruction", "75.0%"))
        self.assert_uncovered(self.one("#close"))

    def test_editing_the_search_keeps_the_step_before(self):
        self.search("sca")
        self.click("#jit-only")
        self.one("#search").send_keys("n")
        self.browser.back()
        self.wait_until(
            lambda: self.one("#search").get_property("value") == "sca"
        )
        self.assertTrue(self.one("#jit-only").is_selected())

    def test_a_double_click_is_one_choice(self):
        for selector in "#rows button", "#frames .box":
            self.open(self.page)
            target = self.find(selector, "scan")
            ActionChains(self.browser).double_click(target).perform()
            self.assertEqual(self.text("#detail:not([hidden]) h2"), "scan")
            self.assertFalse(self.one("#overview").get_property("scrollTop"))

    def test_an_object_has_a_tooltip(self):
        self.choose("#by", "object")
        self.assertEqual(
            self.hover(self.find("#rows button", "q2.opt")),
            ["q2.opt", "O2 q2 <b>"],
        )

    def test_marks_leave_a_frame_readable(self):
        self.search("memcpy")
        caller = self.find("#frames .above-match", "query_main")
        self.assertEqual(caller.get_property("clientHeight"), 19)
        self.open(self.page)
        self.press(Keys.TAB * 6)
        self.assertEqual(
            self.one("#flame-cursor").value_of_css_property("outline"),
            "rgb(22, 27, 38) solid 2px",
        )

    def test_narrow_frames_are_drawn_and_open(self):
        self.click("#frames .box", "query_main")
        caller, *callees = self.run_script(
            "return [...document.querySelectorAll('#frames .box')]"
            ".filter(box => [38, 57].includes(box.offsetTop))"
            ".map(box => box.getBoundingClientRect().width)"
        )
        self.assertAlmostEqual(sum(callees), caller, delta=2)
        bundle = self.find("#frames .bundle", "probe +601")
        self.assertEqual(self.hover(bundle)[0], "602 narrow frames")
        bundle.click()
        self.click("#frames .bundle", "tiny_0 +80")
        self.browser.find_elements("css selector", "#frames .box")[-1].click()
        self.assertRegex(self.text("#whole-name"), r"^tiny_\d+$")

    def test_search_lights_and_reaches_a_narrow_frame(self):
        self.search("rare")
        self.assertEqual(len(self.texts("#frames .match")), 1)
        self.press(Keys.ENTER)
        self.assertEqual(self.text("#frames .match"), "rare")
        self.assertEqual(self.text("#whole-name"), "rare")

    def test_every_small_function_has_a_tile(self):
        self.search("tiny_9999")
        for _ in range(2):
            self.assertLess(len(self.texts("#treemap .box")), 200)
            self.click("#treemap .bundle.match")
        self.click("#treemap .match", "tiny_9999")
        self.assertEqual(self.facts()["Size"], "16 bytes")
        self.click("#all-tiles")
        self.find("#treemap .box", "scan O2 q1")

    def test_keyboard_reaches_everything(self):
        self.press(Keys.TAB * 6)
        self.assertEqual(self.focused().get_attribute("id"), "flame")
        self.press(Keys.DOWN * 3, Keys.RIGHT)
        self.assertEqual(
            self.texts("#tip div")[::3], ["scan", "Self 400.0 ms (4.0%)"]
        )
        self.assertIn(
            "Total 450.0 ms", self.one("#flame-cursor").accessible_name
        )

        self.press(Keys.TAB * 3, Keys.DOWN * 5, Keys.ENTER)
        self.assertEqual(self.facts()["Object"], "q1.base")
        self.assert_in_window(self.focused())
        self.press(Keys.TAB, Keys.ENTER)
        self.assertIn("HashTable", self.text("#whole-name"))
        self.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ESCAPE)
        self.assertFalse(self.one("#detail").is_displayed())
        self.assertEqual(self.focused().get_attribute("id"), "treemap")

    def test_long_names_are_short_and_distinct(self):
        self.search("probe")
        self.assertEqual(
            [row[-1] for row in self.rows()],
            [
                "HashTable::probe ‹long› baseline",
                "HashTable::probe ‹double› baseline",
            ],
        )
        self.assertEqual(
            self.texts("#treemap .match .hint"), [" ‹long›", " ‹double›"]
        )

    def test_shortening(self):
        for name, short in [
            ("void a::B<int>::f<c::D>(int, e::F) const &", "B::f"),
            ("(anonymous namespace)::f(int)", "f"),
            ("a::B::operator()(int)", "B::operator()"),
            ("bool a::operator<<int>(a::B<int>, int)", "a::operator<"),
            ("a::B& a::operator<<(a::B&, int)", "a::operator<<"),
            ("bool a::operator><int>(int)", "a::operator>"),
            ("a::B::operator->() const", "B::operator->"),
            ("operator new[](unsigned long)", "operator new[]"),
            ("a::B::operator bool() const", "B::operator bool"),
            (
                "a::f(int) const::'lambda'(long)::operator()(long) const",
                "f::lambda",
            ),
            ("decltype(g(x)) a::f<int>(int)", "a::f"),
            ("a::f(int) (.cold)", "a::f"),
            ("a::f(int)@plt", "a::f@plt"),
            ("a::f[abi:v1][abi:c8tJTC_2fWQ](Array<double, 1>)", "a::f"),
            ("void f<int>(int)", "f"),
            ("<a::B<T> as c::D>::next", "B::next"),
            ("julia_#f#2_80", "julia_#f#2_80"),
            ("<=", "<="),
            ("SELECT count(*)", "SELECT count(*)"),
            ("a::b<", "a::b<"),
        ]:
            with self.subTest(name):
                self.assertEqual(
                    self.run_script("return shortName(arguments[0])", name),
                    short,
                )

    def test_the_whole_name_is_wrapped_and_copied(self):
        self.search("probe")
        self.click("#rows button")
        name = self.text("#whole-name")
        self.assertGreater(len(name), 3000)
        self.assert_in_window(self.one("#whole-name"))
        self.click("#copy")
        self.wait_until(lambda: self.text("#copy") == "Copied")
        self.one("#search").send_keys(Keys.CONTROL, "a", "v")
        self.assertEqual(self.one("#search").get_property("value"), name)

    def test_a_phone(self):
        self.resize(420, 700)
        self.search("probe")
        name = self.one("#rows button")
        self.run_script("arguments[0].scrollIntoView()", name)
        self.assert_in_window(name)
        self.assertGreater(name.rect["width"], 300)
        self.assertIn("HashTable", self.hover(name)[0])
        self.assert_in_window(self.one("#tip"))
        name.click()
        for part in ["html", "#overview", "#table", "#detail"]:
            self.assertLessEqual(
                self.one(part).get_property("scrollWidth"),
                self.one(part).get_property("clientWidth"),
                part,
            )

    def test_back_restores_controls_and_page_alike(self):
        def seen():
            return (
                self.one("#jit-only").is_selected(),
                self.one("#search").get_property("value"),
                self.one("#thread").get_property("value"),
                self.rows()[0][-1],
            )

        steps = [seen()]
        for step in [
            lambda: self.click("#jit-only"),
            lambda: self.choose("#thread", "worker"),
            lambda: self.search("julia"),
        ]:
            step()
            steps.append(seen())
        self.assertEqual(len({step[-1] for step in steps}), 4)
        self.browser.get("about:blank")
        for expected in reversed(steps):
            self.browser.back()
            self.wait_until(lambda: seen() == expected)

    def test_a_stale_address_does_no_harm(self):
        self.open(
            self.page,
            "#zoom=99999&to=9&show=99999&thread=7&phase=x&by=y&tier=9&old=1",
        )
        self.assertEqual(self.rows()[0][-1], "[unknown] libLLVM.so.22.1")

    def test_sorting_starts_at_the_top(self):
        self.run_script("arguments[0].scrollTop = 500", self.one("#table"))
        self.click("th button", "Bytes")
        self.assertEqual(self.one("#table").get_property("scrollTop"), 0)
        self.assertEqual(
            [row[3] for row in self.rows()[:3]], ["9,000", "9,000", "8,000"]
        )
        self.click("th button", "Bytes")
        self.assertEqual(self.rows()[0][3], "–")

    def test_namesakes_differ(self):
        self.click("#jit-only")
        self.assertEqual(
            [name for name in self.texts("#frames .box") if "scan" in name],
            ["scan O2 q1", "scan O2 q2 <b>", "scan baseline", "scan O2 q1"],
        )

    def test_search_explains_itself(self):
        for text, answer, first_row in [
            (
                "nothing",
                "No function, inlined function, label, tier, object or",
                "No row",
            ),
            (
                " HASH( ",
                "Found code inlined in 1 function: 300.0 ms (3.0%)",
                "scan inlines hash",
            ),
            (
                "libc",
                "Found 1 function in libc.so.6: 50.0 ms (0.5%)",
                "memcpy",
            ),
            (
                "tiny_9999",
                "Found 1 function, in none of the samples.",
                "tiny_9999",
            ),
        ]:
            self.press(Keys.ESCAPE)
            self.one("#search").send_keys(text)
            self.assertIn(answer, self.text("#matches"))
            self.assertIn(first_row, self.rows()[0][-1])
        self.press(Keys.ESCAPE)
        self.click("#jit-only")
        self.search("memcpy")
        self.assertEqual(
            self.text("#matches"),
            "Found 1 function, but native frames are hidden.",
        )

    def test_search_leaves_callers_readable(self):
        def look():
            box = self.find("#frames .box", "query_main")
            return [
                box.value_of_css_property(name)
                for name in ["opacity", "color", "background-color"]
            ]

        before = look()
        self.search("memcpy")
        self.assertEqual(look(), before)
        self.find("#frames .above-match", "query_main")

    def test_names_stay_text(self):
        self.search("<img")
        self.press(Keys.ENTER)
        self.assertEqual(
            self.text("#whole-name"),
            "</script><img src=x onerror=alert(1)><!--",
        )
        self.assertEqual(self.texts("img, b"), [])
