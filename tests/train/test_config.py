from pathlib import Path

import pytest

from inkmol.models.manifest import find_model
from inkmol.recognise.sequence.spec import ModelSpec
from inkmol.train.run import parse_config, read_config

CONFIGS_DIRECTORY = Path(__file__).parents[2] / "configs"


def test_config_paths_are_relative_to_config_file(tmp_path):
    (tmp_path / "a.toml").write_text(
        '\ufeffoutput = "out"\nstart_from = "scratch"\n[data]\nlabelled = ["labelled"]\n', "utf-8"
    )
    config = read_config(tmp_path / "a.toml")
    assert (config.output, config.start_from) == (tmp_path / "out", "scratch")
    assert config.data.labelled == (tmp_path / "labelled",)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("steps = 5", "output"),
        ('output = "o"\nstep = 5', "step"),
        ('output = "o"\nsteps = 0', "steps"),
        ('output = "o"\ntime_limit = 0', "time_limit"),
        ("output", "TOML"),
        ('output = "o"\nlearning_rate = inf', "must be finite, not inf"),
        ('output = "o"\nseed = 99999999999999999999', "seed"),
        ('output = "o\\u0000"', "output: .* null character"),
        ('output = "o"\nstart_from = "missing"', "a.toml: .*missing"),
    ],
)
def test_read_config_names_invalid_setting(tmp_path, text, expected_message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(ValueError, match=expected_message):
        read_config(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("table", "expected_message"),
    [
        ({"model": {"preset": "mpocrs"}}, "preset.*mpocrs"),
        ({"model": {"preset": "mpocsr-compact"}, "data": {"labelled": ["x"]}}, "drawing_order"),
        ({"model": {"preset": "icmdt"}, "data": {"unlabelled": ["x"]}}, "start_from"),
        ({"model": {"preset": "icmdt"}, "start_from": "default"}, "graph model"),
        ({"model": {"preset": "icmdt", "decoder": {"heads": 7}}}, "heads"),
        ({"loss": {"kind": "focal"}}, "loss"),
    ],
)
def test_invalid_sequence_config_names_cause(table, expected_message, tmp_path):
    with pytest.raises(ValueError, match=expected_message):
        parse_config({"output": "o", **table}, tmp_path)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ('model = "finder"\nint8 = false', "int8: .* does not use"),
        ('model = "finder"\ndata.labelled = ["x"]', "data.labelled: .* does not use"),
        ('model = "finder"\ndata.unlabelled = ["x"]', "data.unlabelled: .* does not use"),
        ('model = "finder"\ndata.labelled_share = 0.5', "data.labelled_share: .* does not use"),
        ('model = "finder"\nstart_from = "mpocsr"', 'start_from="mpocsr" is a sequence model'),
        ('model.preset = "icmdt"\nint8 = false', "int8: .* does not use"),
        ('start_from = "icmdt"\nint8 = false', "int8: .* does not use"),
    ],
)
def test_read_config_rejects_setting_that_task_does_not_use(tmp_path, text, expected_message):
    (tmp_path / "a.toml").write_text(f'output = "o"\n{text}')
    with pytest.raises(ValueError, match=expected_message):
        read_config(tmp_path / "a.toml")


@pytest.mark.parametrize("name", ["graph", "fine-tune", "finder"])
def test_recipe_is_valid_config(name):
    assert read_config(CONFIGS_DIRECTORY / f"{name}.toml").steps > 0


@pytest.mark.parametrize("name", ["mpocsr", "icmdt"])
def test_compact_recipe_has_spec_of_packaged_model(name):
    config = read_config(CONFIGS_DIRECTORY / f"{name}-compact.toml")
    packaged, exclude = ModelSpec.model_validate(find_model(name).spec), {"reading": {"calibration"}}
    assert config.start_from == "scratch"
    assert config.model.model_dump(exclude=exclude) == packaged.model_dump(exclude=exclude)
