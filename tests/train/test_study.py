import json
from pathlib import Path

import pytest
import torch
from tiny_models import LSTM, make_tiny_table

from inkmol.train.study.run import read_study, run_study


@pytest.mark.parametrize(
    ("run", "expected_message"),
    [
        ('b = { like = ["a"] }', "runs.b.like"),
        ("b = { model = 1 }", "runs.b.model"),
        ('b = { like = "a", model.encoder.kind = [] }', "model.encoder"),
        ('b = { like = "b" }', "runs.b.like is circular"),
        ('"../b" = { like = "a" }', "valid directory name"),
    ],
)
def test_read_study_names_invalid_run_setting(tmp_path, run, expected_message):
    path = tmp_path / "study.toml"
    path.write_text(f'output = "o"\ntables = []\n[runs]\na.model.preset = "icmdt-compact"\n{run}')
    with pytest.raises(ValueError, match=expected_message):
        read_study(path)


def test_study_recipe_models_accept_image():
    _, configs = read_study(Path(__file__).parents[2] / "configs" / "study.toml")
    for spec in {repr(config.model): config.model for config in configs.values()}.values():
        network, size = spec.build_network(), spec.framing.size
        memory = network.encode_images(torch.ones(2, size, size, dtype=torch.uint8))
        assert network.decoder(memory, torch.ones(2, 3, dtype=torch.long), 2).attention.isfinite().all()


STUDY = """
output = "out"
test_pictures = 2
shared = {onnx = false, steps = 2, batch_size = 2, checkpoint_every = 1, data = {layouts=60, max_atoms=20}}
[runs]
first = { model = MODEL }
second = { like = "first", seed = 1, model.decoder = LSTM }
[[tables]]
title = "Decoders"
measure = "levenshtein"
noise = ["first", "second"]
curves = true
rows = [
    { runs = ["first"], title = "Transformer", published = 1.0 },
    { runs = ["second"], title = "LSTM", published = 2.0 },
    { runs = ["first", "second"], title = "Fused", beams = 2 },
]
"""
INVALID_RUN = 'invalid = { like = "first", model.framing.size = 65 }'
INCOMPLETE_TABLE = """
[[tables]]
title = "Unfinished"
measure = "exact"
noise = ["first", "second"]
rows = [{ runs = ["first"], title = "Valid" }, { runs = ["invalid"], title = "Invalid" }]
"""


def format_toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {format_toml_value(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(format_toml_value, value))}]" if isinstance(value, list) else json.dumps(value)


def test_run_study_continues_after_failed_run_and_reuses_finished_work(tmp_path, caplog):
    model = make_tiny_table("mpocsr")
    study_path = tmp_path / "study.toml"
    study = STUDY.replace("MODEL", format_toml_value(model)).replace("= LSTM", f"= {format_toml_value(LSTM)}")
    study_path.write_text(study.replace("[runs]", f"[runs]\n{INVALID_RUN}") + INCOMPLETE_TABLE)
    with pytest.raises(ValueError, match=r"^invalid failed"):
        run_study(study_path, jobs=1)
    assert "Failed invalid: framing.size" in caplog.text
    tables_path = tmp_path / "out" / "tables.md"
    assert " M | 0.0 |" in tables_path.read_text() and "Unfinished" not in tables_path.read_text()
    assert (tables_path.parent / "curves-1.png").exists()

    study_path.write_text(study)
    scores_path = tables_path.parent / "scores.json"
    scores = json.loads(scores_path.read_text())
    for name, score in scores.items():
        score["levenshtein"] = {"first": 5.0, "second": 5.1, "first+second": 1.0}[name.split(",")[0]]
    scores_path.write_text(json.dumps(scores))
    rows = run_study(study_path, jobs=1).read_text().splitlines()
    assert [row.split("|")[-2].strip() for row in rows if row.startswith(("| LSTM", "| Fused"))] == [
        "within noise",
        "better",
    ]

    study_path.write_text(study_path.read_text().replace("steps = 2", "steps = 3"))
    with pytest.raises(ValueError, match="different `steps`"):
        run_study(study_path, jobs=1)
