"""Writes transformers_gpt2.json: what the `transformers` library computes for distilgpt2.

It needs PyTorch, which is too large to install for every test run, so its answers are kept.
"""

import json
from pathlib import Path

import torch
import transformers

NAME = "distilbert/distilgpt2"
# Each prompt, with a block and a head.
PROMPTS = [
    ("The cat sat on the", 1, 1),
    ("Hello", 6, 12),
    ("1, 2, 3, 4,", 3, 5),
    ("def add(a, b):\n    return a +", 6, 2),
    ("Zürich (苏黎世) is a city on a lake. " * 4 + "The largest city in Switzerland is", 2, 7),
]

tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
model = transformers.AutoModelForCausalLM.from_pretrained(NAME, attn_implementation="eager")
cases = []
for text, block, head in PROMPTS:
    with torch.no_grad():
        result = model(**tokenizer(text, return_tensors="pt"), output_attentions=True)
    probabilities, ids = result.logits[0, -1].softmax(0).topk(8)
    cases.append(
        {
            "text": text,
            "block": block,
            "head": head,
            "tokens": [tokenizer.decode([i]) for i in ids.tolist()],
            "probabilities": probabilities.double().round(decimals=7).tolist(),
            "attention": result.attentions[block - 1][0, head - 1, -1]
            .double()
            .round(decimals=7)
            .tolist(),
        }
    )
lines = ",\n".join(map(json.dumps, cases))
Path(__file__).with_suffix(".json").write_text(
    f'{{"transformers": "{transformers.__version__}", "cases": [\n{lines}\n]}}\n'
)
