"""Explores the pages that explore_test.cpp has written into the present folder, a class for each."""

import csv
import re
import unittest
from pathlib import Path

from browser import Browser
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait


def read_rows(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.driver.quit)

    def setUp(self):
        self.page.open("out.html")

    def tearDown(self):
        self.page.settle()
        self.assertEqual(self.page.driver.execute_script("return performance.getEntriesByType('resource')"), [])

    def marks(self, chart="#axis-chart"):
        return sum(len(trace["x"]) for trace in self.page.plotted(chart) if trace["mode"] == "markers")

    def hover_mark(self, chart, name, place):
        trace = self.page.trace(chart, name)
        self.page.hover(chart, (trace["x"][place], trace["y"][place]))


class Search(PageTest):
    """The SGEMM of the reference study, with a counter in each row."""

    def setUp(self):
        super().setUp()
        self.rows = sorted(read_rows("out.csv"), key=lambda row: float(row["kernel_us"]))

    def test_every_row_is_there_with_its_hash_and_its_counters(self):
        shown = []
        for _ in range(8):
            shown += zip(*map(self.page.column, ("point", "kernel_us", "instructions", "counter.x.sum")), strict=True)
            self.page.find("#next").click()
        cells = [(row["point"], row["kernel_us"], row["instructions"], row["counter.x.sum"]) for row in self.rows]
        self.assertCountEqual(shown, cells)
        self.assertEqual(shown[0], cells[0])
        self.assertNotIn("waves", self.page.texts("#rows th"))
        self.page.find("#all-columns").click()
        self.assertEqual(float(self.page.column("waves")[0]), float(self.rows[0]["waves"]))

    def test_places_and_slowdowns_are_those_of_best(self):
        listed = [(row["point"], row["place"], row["slowdown"]) for row in read_rows("top.csv")[:20]]
        self.assertEqual(list(zip(*map(self.page.column, ("point", "place", "slowdown")), strict=True)), listed)

    def test_sorting_goes_by_value_with_empty_cells_last(self):
        self.page.sort("kernel_us")
        self.page.sort("kernel_us")
        self.assertEqual(self.page.column("kernel_us"), [row["kernel_us"] for row in self.rows[:-21:-1]])
        self.page.sort("BM")
        widths = sorted((row["param.BM"] for row in self.rows if row["param.BM"]), key=int)
        self.assertEqual(self.page.column("BM"), widths[:20])

    def test_filters_narrow_the_table_and_the_charts(self):
        for label, text, passes in (
            ("BM", "32 | 2^8", lambda row: row["param.BM"] in ("32", "256")),
            ("BM", "n/a", lambda row: not row["param.BM"]),
            ("BM", ">=128", lambda row: row["param.BM"] in ("128", "256")),
            ("kernel_us", "<420", lambda row: float(row["kernel_us"]) < 420),
            ("kernel_us", "<1,000", lambda row: float(row["kernel_us"]) < 1000),
            ("kernel_us", "500..600", lambda row: 500 <= float(row["kernel_us"]) <= 600),
            ("variant", "!TIL", lambda row: row["variant"] == "baseline"),
            ("variant", "nothing", lambda row: False),
        ):
            with self.subTest(text):
                self.page.filter(label, text)
                points = [row["point"] for row in self.rows if passes(row)]
                self.assertEqual(self.page.texts("#filters span"), [f"{len(points)} of 150 rows"])
                self.assertLessEqual(set(self.page.column("point")), set(points))
                self.assertEqual(self.marks(), len(points))
                self.page.find("#filters button").click()
        self.page.type(self.page.find("#search"), self.rows[77]["point"][:9])
        self.assertEqual(self.page.column("point"), [self.rows[77]["point"]])
        self.page.type(self.page.find("#search"), "BM=32")
        self.assertEqual(set(self.page.column("BM")), {"32"})

    def test_hovering_a_mark_names_its_row_and_a_click_finds_it_in_the_table(self):
        self.hover_mark("#axis-chart", "tiled", -1)
        slowest = self.rows[-1]
        tip = self.page.cells("#tip")
        self.assertEqual((tip["point"], tip["BN"]), (slowest["point"], slowest["param.BN"]))
        self.assertEqual(len(self.page.texts("#parallel-chart .shapelayer path")), 1)
        self.page.click()
        WebDriverWait(self.page.driver, 30).until(lambda _: self.page.cells("#pinned"))
        self.assertEqual(self.page.column("point", ".marked"), [slowest["point"]])
        self.assertEqual(self.page.cells("#pinned")["launch_grid"], slowest["launch_grid"])

    def test_hovering_a_line_between_two_axes_names_its_row(self):
        self.page.filter("place", "1 | 150")
        line = self.page.trace("#parallel-chart", "winner")
        self.page.hover("#parallel-chart", (line["x"][-3], line["y"][-3]))
        self.assertEqual(self.page.cells("#tip")["point"], self.rows[0]["point"])
        self.assertEqual(self.page.column("point", ".marked"), [self.rows[0]["point"]])

    def test_hovering_a_row_rings_its_mark(self):
        line = self.page.find("#rows tbody tr:nth-child(3) td")
        self.page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", line)
        ActionChains(self.page.driver).move_to_element(line).perform()
        (ring,), trace = self.page.plotted("#axis-chart", "layout")["shapes"], self.page.trace("#axis-chart", "tiled")
        self.assertEqual((ring["xanchor"], ring["yanchor"]), (trace["x"][2], trace["y"][2]))

    def test_a_box_on_an_axis_becomes_a_filter(self):
        self.page.drag("#parallel-chart", (0.7, 0.98), (1.3, 0.5))
        self.assertEqual(self.page.texts("#filters button"), ["BK: 16 | 32 ✕"])
        self.assertEqual(set(self.page.column("BK")), {"16", "32"})
        self.assertEqual(self.page.texts(".select-outline"), [])

    def test_it_opens_with_the_course_of_the_search_and_takes_any_axis(self):
        steps = sorted(self.rows, key=lambda row: int(row["search_step"]))
        times = [float(row["kernel_us"]) for row in steps]
        records = [step for step, time in enumerate(times) if time == min(times[: step + 1])]
        line = self.page.trace("#axis-chart", "the best so far")["x"]
        self.assertEqual([round(149 * x) for x in line[:-1]], [*records, 149])
        self.page.choose("#x", "BK")
        self.assertEqual(self.page.texts("#axis-chart .xtick"), ["n/a", "8", "16", "32"])

    def test_a_chart_is_saved_as_svg(self):
        folder = {"behavior": "allow", "downloadPath": str(Path.cwd())}
        self.page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", folder)
        self.page.find("#axis-chart figcaption button").click()
        WebDriverWait(self.page.driver, 30).until(lambda _: Path("axis-chart.svg").exists())
        self.assertIn(">the best so far<", Path("axis-chart.svg").read_text())

    def test_a_phone_gets_no_wider_page_and_no_smaller_type(self):
        self.page.open("out.html", width=390)
        self.assertLessEqual(self.page.driver.execute_script("return document.documentElement.scrollWidth"), 390)
        time = self.page.head("kernel_us", "button").rect
        self.assertLessEqual(time["x"] + time["width"], 390)
        # A figure is 518 points wide, and its type has 8.
        self.assertGreaterEqual(self.page.find(".picture img").size["width"] * 8 / 518, 10)


class Changes(PageTest):
    def test_the_verdicts_are_those_of_compare_and_the_worst_come_first(self):
        verdicts, points, ratios = map(self.page.column, ("verdict", "point", "ratio"))
        shown = list(zip(verdicts, points, (ratio and f"{float(ratio):.4f}" for ratio in ratios), strict=True))
        printed = [(row["verdict"], row["point"], row["ratio"]) for row in read_rows("verdicts.csv")]
        self.assertCountEqual([line for line in shown if line[0]], printed)
        self.assertEqual([line[0] for line in shown[:6]], ["broken", "slower", "lost", "faster", "added", "same"])
        self.assertIn("1 broken, 1 slower, 1 lost, 1 faster, 1 added and 1 same", self.page.find("#changes").text)

    def test_a_slower_point_lies_above_the_line(self):
        self.hover_mark("#changes-chart", "slower", 0)
        tip = self.page.cells("#tip")
        self.assertEqual([float(tip[name]) for name in ("old_us", "new_us", "ratio")], [100, 150, 1.5])
        heights = [self.page.trace("#changes-chart", name)["y"][0] for name in ("faster", "same", "slower")]
        self.assertEqual(heights, sorted(heights))
        self.assertAlmostEqual(heights[1], self.page.plotted("#changes-chart")[0]["y"][0])
        self.page.filter("verdict", "slower")
        self.assertEqual(self.marks("#changes-chart"), 1)


class Plugins(PageTest):
    """Of two plugins, the second has only a failed row in the new file."""

    def test_it_opens_on_the_worst_change_and_finds_the_rows_of_other_plugins(self):
        self.assertEqual(self.page.column("verdict")[0], "broken")
        point = read_rows("new.csv")[0]["point"]
        self.page.type(self.page.find("#search"), point)
        self.assertEqual(set(self.page.column("point")), {point})

    def test_a_winner_of_the_old_file_alone_names_that_file(self):
        self.assertRegex(self.page.find("body").text, r"second[^\n]*\(old\.csv\)")

    def test_values_are_in_the_order_of_their_numbers_and_keep_their_bars(self):
        self.page.choose("#plugin", "first")
        self.page.choose("#x", "define.W")
        self.assertEqual(self.page.texts("#axis-chart .xtick"), ["-10", "-1", "0.125f", "0.5f", "A", "A|B", "B"])
        self.page.drag("#axis-chart", (0.75, 1.02), (1.02, -0.02))
        self.assertEqual(set(self.page.column("define.W")), {"A|B", "B"})


class Energy(PageTest):
    def test_the_line_joins_the_rows_that_no_other_beats(self):
        line = self.page.trace("#axis-chart", "the best trades")
        joined = set(zip(line["x"], line["y"], strict=True))
        marks = {name: self.page.trace("#axis-chart", name) for name in ("baseline", "fast", "frugal")}
        self.assertEqual([name for name, at in marks.items() if (at["x"][0], at["y"][0]) in joined], ["fast", "frugal"])


class Text(PageTest):
    """names.txt has the variants, which are also the values of a parameter with a name as odd."""

    def test_users_text_stays_text(self):
        names, axis = Path("names.txt").read_text().splitlines(), "a.b[0]<i>"
        self.assertEqual(self.page.driver.title, "<i>.csv: warpsweep report")
        self.assertCountEqual(set(self.page.column("variant")), names)
        self.assertCountEqual(self.page.texts("#axis-chart .legendtext"), names)
        self.page.choose("#x", axis)
        self.assertCountEqual(self.page.texts("#axis-chart .xtick"), names)
        self.assertEqual(self.page.texts("#axis-chart .xtitle"), [axis])
        self.assertIn(axis, self.page.texts("#parallel-chart .xtick"))
        self.assertLessEqual(set(names), set(self.page.texts("#parallel-chart .textpoint")))
        for name in names:
            self.page.filter("variant", name)
            self.assertEqual(set(self.page.column("variant")), {name})
        self.page.filter("variant", "</script>")
        self.page.hover("#axis-chart", next((t["x"][0], t["y"][0]) for t in self.page.plotted("#axis-chart")))
        self.assertEqual(self.page.cells("#tip")[axis], "</script>")
        self.page.choose("#plugin", "all plugins")
        self.assertIn("<script>alert(1)</script>", self.page.column("message"))
        self.assertEqual(self.page.texts("i, u, .plot a, .plot tspan, img:not([src^='data:'])"), [])
        self.assertEqual(len(self.page.texts("script")), 4)
        self.assertEqual(self.page.texts("h1 ~ p, pre").count("</pre><script>alert(1)</script>"), 2)
        widths = self.page.driver.execute_script("return [...document.images].map(each => each.naturalWidth)")
        self.assertTrue(widths and all(widths))

    def test_a_plugin_without_a_time_still_has_its_rows(self):
        self.page.choose("#plugin", "__proto__")
        self.assertEqual(self.page.column("status"), ["failed"])
        self.assertIn("leaves out 1 row without kernel_us", self.page.find("#axis-chart figcaption").text)


class Large(PageTest):
    """Of 3,000 rows, with room for 2,000. out.html has no room for their lesser columns."""

    def test_it_rounds_the_lesser_numbers_first(self):
        self.page.open("rounded.html")
        self.assertIn("rounded to 4 digits", " ".join(self.page.texts(".caution")))
        self.page.find("#all-columns").click()
        cells = [self.page.column(name)[0] for name in ("kernel_us", "instructions", "waves", "gb_per_s")]
        self.assertEqual(cells, ["11.125", "123500", "0.3", "0.7364"])

    def test_it_says_what_it_leaves_out(self):
        cautions = " ".join(self.page.texts(".caution"))
        self.assertIn("The table has 2,000 of 3,000 rows", cautions)
        self.assertTrue(re.search(r"leaves out the columns .*\bregisters\b", cautions), cautions)
        self.page.sort("place")
        self.page.sort("place")
        self.assertEqual(self.page.column("place")[0], "1999")
        for chart, best, others in (("#axis-chart", 400, "1,200"), ("#parallel-chart", 75, "225")):
            self.assertIn(f"the {best} best and {others} others", self.page.find(f"{chart} figcaption").text)
        self.assertEqual(self.marks(), 1600)
        self.page.filter("status", "wrong")
        self.assertEqual(self.page.column("define.TILE"), ["3000"])


if __name__ == "__main__":
    unittest.main()
