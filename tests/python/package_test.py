"""The package's functions. It tests whichever warpsweep this Python imports, in the working directory."""

import os
import tempfile
import unittest
from pathlib import Path

import numpy

import warpsweep

MODULE = """import time
def twice(x): return 2 * x
def slow(x, wait): time.sleep(wait); return x + x
def thrice(x): return 3 * x
"""


def sweep(**axes):
    def variant(function, **more):
        return {"function": function, "arguments": ["x"], "returns": "y", "arrays": "numpy", **more}

    return {
        "description": 'It\'s "text": 100% \N{MICRO SIGN}s \N{ROCKET}\n# and no comment',
        "plugin": {
            "python": Path("k.py"),
            "parameters": {"n": 10},
            "buffers": {"x": {"type": "float", "length": "n"}, "y": {"type": "float", "length": "n", "role": "output"}},
            "variants": {
                "NA": variant("twice"),
                "slow": variant("slow", tuning={"wait": 2e-3}),
                "bad": variant("thrice"),
            },
            "reference": "NA",
        },
        "axes": axes,
        "measure": {"samples": 6},
    }


class Package(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a folder ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        Path("k.py").write_text(MODULE)

    def test_a_dictionary_gives_all_rows_and_resumes(self):
        rows = warpsweep.run(sweep(n=range(1, 3)))
        self.assertEqual(list(rows["variant"]), ["NA", "slow", "bad"] * 2)
        self.assertEqual(list(rows["status"]), ["unchecked", "ok", "wrong"] * 2)
        self.assertGreater(rows["kernel_us"][1], 2000)
        self.assertTrue(warpsweep.run(sweep(n=(1, 2))).equals(rows))
        self.assertEqual(len(warpsweep.run(sweep(n=5))), 3)
        self.assertIn('"variants"', Path(rows.attrs["sweep"]).read_text())

    def test_an_edited_dictionary_outdates_the_rows_that_it_no_longer_has(self):
        typed = sweep(variant="slow", wait=[0.0, 1e-3], T=numpy.float32)
        typed["plugin"]["parameters"]["T"] = numpy.dtype("float64")
        self.assertEqual(list(warpsweep.run(typed, "out.csv")["param.T"]), ["float"] * 2)
        typed["axes"]["wait"] = numpy.zeros(1)
        self.assertEqual(list(warpsweep.run(typed, "out.csv")["param.wait"]), [0])

    def test_a_file_takes_the_options_of_the_command(self):
        Path("-s.yaml").write_text("plugin: array_sum\naxes: {size: 1}\nmeasure: {samples: 6}")
        rows = warpsweep.run("-s.yaml", device="cpu", set={"size": [3, 4]}, quiet=True, fresh=False)
        self.assertEqual(list(rows["size"]), [3, 4])
        self.assertEqual(rows.attrs["file"], str(Path("results/-s.csv").absolute()))
        self.assertEqual(list(warpsweep.best("-s.yaml")["size"]), [3, 4])
        self.assertEqual(warpsweep.report("-s.yaml"), Path("results/-s.html"))

    def test_the_results_of_a_recording_are_named_after_its_folder(self):
        Path("first").mkdir()
        Path("first/sweep.yaml").write_text("plugin: array_sum\naxes: {size: 1}\nmeasure: {samples: 6}")
        self.assertEqual(Path(warpsweep.run("first/sweep.yaml", device="cpu").attrs["file"]).name, "sweep.csv")
        Path("first/kernel.cubin").touch()
        self.assertEqual(Path(warpsweep.run("first/sweep.yaml", device="cpu").attrs["file"]).name, "first.csv")
        self.assertEqual(len(warpsweep.best("first/sweep.yaml")), 1)

    def test_a_text_comes_back_as_it_was_given(self):
        numpy.save("-a.npy", numpy.ones(10, numpy.float32))
        typed = sweep(variant="slow")
        typed["plugin"]["parameters"]["data"] = {"file": "-a.npy"}
        typed["plugin"]["buffers"]["x"]["fill"] = "data"
        rows = warpsweep.run(typed, "out.csv")
        self.assertEqual(list(rows["param.data"]), ["-a.npy"])
        self.assertEqual(list(warpsweep.best(rows)["param.data"]), ["-a.npy"])

    def test_best_and_report_take_a_file_or_its_rows(self):
        rows = warpsweep.run(sweep(n=[1, 2]), "out.csv")
        self.assertEqual(list(warpsweep.best(rows)["variant"]), ["NA", "NA"])
        self.assertEqual(list(warpsweep.best(Path("out.csv"), top=2)["variant"]), ["NA", "slow"] * 2)
        self.assertRaisesRegex(ValueError, "have been changed", warpsweep.best, rows[rows["variant"] == "slow"])
        self.assertEqual(warpsweep.report(rows), Path("out.html").absolute())
        self.assertIn("<figure", Path("out.html").read_text())
        self.assertIn("It is the reference", Path("out.html").read_text())  # The worker's message tells it that.
        Path("out.csv").rename("OUT.CSV")
        self.assertEqual(warpsweep.report("OUT.CSV"), Path("OUT.html"))
        Path("OUT.CSV").rename("out.csv")
        self.assertTrue(warpsweep.report("out.csv", output="other.html").is_file())

    def test_compare_returns_a_verdict_that_fails_the_command(self):
        old = warpsweep.run(sweep(variant="slow"), "old.csv")
        Path("k.py").write_text(MODULE.replace("sleep(wait)", "sleep(20 * wait)"))
        new = warpsweep.run(sweep(variant="slow"), "new.csv")
        self.assertEqual(list(warpsweep.compare(old, new, threshold="50%")["verdict"]), ["slower"])

    def test_bad_input_raises_the_message_of_the_command(self):
        with self.assertRaisesRegex(warpsweep.Error, "has no axis 'm'") as raised:
            warpsweep.run(sweep(m=1))
        self.assertEqual(raised.exception.status, 2)
        self.assertRaisesRegex(warpsweep.Error, "missing.csv", warpsweep.best, "missing.csv")
        Path("k.py").write_text("import warpsweep; warpsweep.best('x.csv')")
        self.assertRaisesRegex(warpsweep.Error, "put that behind", warpsweep.run, sweep())
        self.assertRaisesRegex(TypeError, "a sweep holds", warpsweep.run, sweep(n=print))


if __name__ == "__main__":
    unittest.main()
