from random import Random

import numpy as np
import onnxruntime
import pytest

from inkmol.models import text_spec
from inkmol.render.text_lines.corpus import sample_line
from inkmol.train.run import parse_config, train


def test_sampled_lines_hold_no_markup():
    rng = Random(0)
    lines = [sample_line(rng, ["word"]) for _ in range(3000)]
    assert {styled.character for line in lines for styled in line} <= set(text_spec.CHARACTERS + "–−—•′’″“”")
    assert all(line[0].character != " " != line[-1].character for line in lines)


def test_text_training_exports_network_for_any_width(tmp_path):
    table = {"output": ".", "model": "text", "start_from": "scratch", "steps": 1, "batch_size": 2}
    train(parse_config(table, tmp_path))
    session = onnxruntime.InferenceSession(tmp_path / text_spec.NETWORK_FILE)
    (logits,) = session.run(None, {"ink": np.zeros((1, 1, text_spec.HEIGHT_PX, 40), np.float32)})
    assert logits.shape == (1, 10, len(text_spec.CHARACTERS) + text_spec.STYLE_COUNT)


def test_text_training_rejects_directory_without_fonts(tmp_path):
    table = {"output": "out", "model": "text", "start_from": "scratch", "data": {"fonts": ["."]}}
    with pytest.raises(ValueError, match="holds no regular font"):
        train(parse_config(table, tmp_path))
