"""scripts/training/pack_offline_job.py, without wheels, which would need a package index."""

import runpy
import tarfile
from pathlib import Path

import pytest

from inkmol.train.run import read_config

SCRIPT = Path(__file__).parents[2] / "scripts/training/pack_offline_job.py"


def pack_job(config_text, monkeypatch):
    Path("a.toml").write_text(f'output = "out"\n{config_text}')
    monkeypatch.setattr("sys.argv", ["pack", "a.toml", "job.tar.gz", "--packages"])
    runpy.run_path(str(SCRIPT), run_name="__main__")


@pytest.mark.parametrize("model_setting", ["", 'start_from = "mpocsr"', 'model.preset = "icmdt-compact"'])
def test_packed_config_has_same_settings_and_copies_of_data(scratch, monkeypatch, model_setting):
    Path("more").mkdir()
    Path("a.smi").write_text("CCO")
    Path("more/a.smi").write_text("CCN")
    pack_job(f'{model_setting}\ntime_limit = 90\ndata.molecules = ["a.smi", "more"]', monkeypatch)
    with tarfile.open("job.tar.gz") as archive:
        assert {"job/train.sh", "job/src/inkmol/train/loop.py"} <= set(archive.getnames())
        archive.extractall(members=[item for item in archive if "/src" not in item.name], filter="data")
    packed, original = read_config(Path("job/config.toml")), read_config(Path("a.toml"))
    assert packed.to_portable_dict() == original.to_portable_dict() | {"output": "output"}
    file, directory = packed.data.molecules
    assert (file.parts[0], file.read_text(), (directory / "a.smi").read_text()) == ("job", "CCO", "CCN")


def test_packing_reports_missing_data(scratch, monkeypatch, capsys):
    with pytest.raises(SystemExit):
        pack_job('data.molecules = ["missing.smi"]', monkeypatch)
    assert "missing.smi" in capsys.readouterr().err
    assert not Path("job.tar.gz").exists()
