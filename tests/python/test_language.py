"""explain_text, against what the `transformers` library computed."""

import json
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

import workings as w

NAME = "distilbert/distilgpt2"
CASES = json.loads(Path(__file__).with_name("transformers_gpt2.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_probabilities_and_attention_match(case):
    sheet = w.explain_text(NAME, case["text"], block=case["block"], head=case["head"])
    grids = sheet.to_dict()["grids"]
    assert grids[-1]["id"] == "next"
    np.testing.assert_allclose(np.ravel(grids[-1]["values"]), case["probabilities"], atol=1e-4)
    likeliest = case["tokens"][0].replace(" ", "␣")
    assert not likeliest.isprintable() or likeliest in str(sheet).split("The next token")[-1]

    weights = np.array(next(g for g in grids if g["id"] == f"attention{case['block']}")["values"])
    *others, own = case["attention"]
    shown = [*sorted(others)[len(others) - len(weights) + 1 :], own]
    np.testing.assert_allclose(sorted(weights[-1]), sorted(shown), atol=1e-4)
    assert not np.triu(weights, 1).any()


def test_a_folder_and_what_it_refuses(tmp_path):
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).symlink_to(hf_hub_download(NAME, name))
    config = json.loads(Path(hf_hub_download(NAME, "config.json")).read_text())

    def explain(text="A", changes=(), **choices):
        (tmp_path / "config.json").write_text(json.dumps(config | dict(changes)))
        return w.explain_text(tmp_path, text, **choices)

    sheet = str(explain("猫", lang="zh"))  # whose three bytes are three tokens
    assert "下一个词元" in sheet and "xe7" in sheet and "\ufffd" not in sheet
    for message, arguments in {
        "architecture 'llama'": {"changes": {"model_type": "llama"}},
        "layer_norm_epsilon=0.1": {"changes": {"layer_norm_epsilon": 0.1}},
        "block must be a whole number from 1 to 6": {"block": 7},
        "head must be a whole number from 1 to 12": {"head": 0},
        "but has 0": {"text": ""},
        "but has 2000": {"text": " a" * 2000},
    }.items():
        with pytest.raises(ValueError, match=message):
            explain(**arguments)
