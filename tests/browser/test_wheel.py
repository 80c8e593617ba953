import os
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
REPORT = """
import sys
import probewidgets as pw
assert pw.__file__.startswith(sys.argv[1])
study = pw.example()
study.regression_set(study.failure_modes(), "regression")
study.report("report.html")
"""


def test_the_wheel_alone_gives_a_report_that_works_offline(tmp_path, pages):
    # The views were built when the checkout was installed, so this needs no registry.
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, env=os.environ | {"SKIP_JUPYTER_BUILDER": "1"})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert list(site.glob("*.data/data/share/jupyter/labextensions/probewidgets/package.json"))
    alone = os.environ | {"PYTHONPATH": str(site), "PATH": ""}
    subprocess.run([sys.executable, "-c", REPORT, site], check=True, cwd=tmp_path, env=alone)
    page = pages.offline((tmp_path / "report.html").read_text(encoding="utf-8"))
    for view in ("evaluation", "capabilities", "modes", "attribution", "search"):
        expect(page.locator(f"[data-view={view}]").get_by_role("button").first).to_be_attached()
