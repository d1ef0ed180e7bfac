"""An end-to-end test of the system's clipboard and the page's storage in Firefox."""

import shutil
import subprocess

import pytest
from firefox import CONTROL_KEY, ENTER_KEY, run_firefox
from web_helpers import render_png

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PHENOL = "Oc1ccc(Cl)cc1"


@pytest.mark.skipif(
    not (FIREFOX and shutil.which("Xvfb") and shutil.which("xclip")), reason="needs Firefox, Xvfb and xclip"
)
def test_image_is_pasted_and_smiles_is_copied_and_label_survives_reload(url, tmp_path):
    with run_firefox(FIREFOX, tmp_path) as (firefox, environment):
        xclip = ["xclip", "-selection", "clipboard"]
        subprocess.run(
            [*xclip, "-target", "image/png"], input=render_png(PHENOL), env=environment, check=True
        )
        firefox.send_command("Navigate", url=url)
        firefox.wait_for_text("body", "Paste an image")
        firefox.press_keys(CONTROL_KEY, "v")
        firefox.wait_for_text("#smiles", PHENOL)

        firefox.click_element("[data-copy=cxsmiles]")
        firefox.wait_for_text("#toast", "SMILES copied")
        assert subprocess.check_output([*xclip, "-out"], env=environment, text=True) == PHENOL

        firefox.click_element("#compound-label")
        for key in ("3", "a", ENTER_KEY):
            firefox.press_keys(key)
        firefox.wait_for_text("#title", "3a")
        firefox.send_command("Refresh")
        firefox.wait_for_text("#title", "3a")
        firefox.wait_for_text("#smiles", PHENOL)
