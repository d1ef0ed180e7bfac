"""Fitting the confidence model, and adapting it to another network."""

from random import Random
from types import SimpleNamespace

import pytest
from pictures import render_smiles

from inkmol.models.confidence import load_default_confidence_model, predict_probability
from inkmol.models.manifest import find_model
from inkmol.render.layout import LayoutFile, save_layouts
from inkmol.render.layout_generation import generate_layout
from inkmol.train.graph.confidence import Sample, adapt_confidence_model, fit_coefficients

TRUE_COEFFICIENTS = {"intercept": -3.0, "risk": 2.0}


def generate_samples(count, fault_probability=0.0):
    rng, samples = Random(0), []
    for _ in range(count):
        features = {"intercept": 1.0, "risk": rng.uniform(0, 3)}
        is_error = rng.random() > predict_probability(TRUE_COEFFICIENTS, features) * (1 - fault_probability)
        samples.append(Sample(features, is_error, fault_probability))
    return samples


@pytest.mark.parametrize("fault_probability", [0.0, 0.2])
def test_fit_recovers_coefficients_despite_label_faults(fault_probability):
    coefficients = fit_coefficients(generate_samples(8000, fault_probability), {}, 0.1, {})
    assert coefficients == pytest.approx(TRUE_COEFFICIENTS, abs=0.25)


def test_fit_respects_lower_bound():
    coefficients = fit_coefficients(generate_samples(500), {}, 0.1, {"risk": 3.0})
    assert coefficients["risk"] == 3
    assert coefficients["intercept"] < -3.5


@pytest.mark.parametrize("count", [0, 5])
def test_fit_with_few_samples_stays_near_prior(count):
    prior = {"intercept": -5.0, "risk": 0.5}
    assert fit_coefficients(generate_samples(count), prior, 30, {}) == pytest.approx(prior, abs=0.25)


def test_adaptation_lowers_confidence_of_network_that_misreads(tmp_path):
    save_layouts([generate_layout("CCO", Random(0))] * 10, path := tmp_path / "a.layouts")
    misread_image = render_smiles("CCCCO")._replace(drawing=render_smiles("CCCCN").drawing)
    batches = SimpleNamespace(layouts=LayoutFile(path), labelled_images=[misread_image] * 6)
    start = load_default_confidence_model()
    adapted = adapt_confidence_model(start, find_model(None).path, batches)
    assert adapted.misread.keys() == start.misread.keys()
    assert 0.1 < adapted.misread["intercept"] - start.misread["intercept"] < 0.5
    assert adapted.not_molecule == start.not_molecule
