"""Tiny text models: a sum of words, and a BERT with its tokenizer."""

import re
import warnings

import numpy as np
import torch

SENTENCE = "the plot was slow but truly good"
WEIGHTS = {"the": 0.1, "plot": -0.3, "was": 0.35, "slow": -1.2, "but": 0.6, "truly": 0.9, "good": 2.0, "bad": -2.5}


def sum_of_words(texts):
    """The logit of class 1."""
    return np.array([sum(WEIGHTS.get(word, 0) for word in re.findall(r"\w+", text.lower())) for text in texts], float)


def tiny_bert(folder, **config):
    import transformers

    pieces = [*"abcdefghijklmnopqrstuvwxyz,.\u597d\u7535\u5f71"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WEIGHTS, *pieces, *(f"##{one}" for one in pieces)]
    transformers.BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    names = config or {"id2label": {0: "sad", 1: "glad"}, "label2id": {"sad": 0, "glad": 1}}
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens), max_position_embeddings=96, initializer_range=0.4, **sizes, **names
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return folder


def tiny_roberta(folder):
    """It has 34 positions, and so reads 32 tokens. Its tokenizer states no limit, and cuts words into letters."""
    import transformers

    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"abcdefghijklmnopqrstuvwxyz\u0120"]
    transformers.RobertaTokenizer(vocab={token: n for n, token in enumerate(tokens)}, merges=[]).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    config = transformers.RobertaConfig(
        vocab_size=len(tokens), max_position_embeddings=34, type_vocab_size=1, initializer_range=0.4, **sizes
    )
    transformers.RobertaForSequenceClassification(config).save_pretrained(folder)
    return folder


def word_counts(folder, classifier=None):
    """A scikit-learn pipeline as ONNX, and the pipeline itself."""
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import StringTensorType
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(CountVectorizer(), classifier or LogisticRegression())
    pipeline.fit(["truly good plot", "good", "slow bad plot", "bad"], ["yes", "yes", "no", "no"])
    model = to_onnx(pipeline, initial_types=[("text", StringTensorType([None, 1]))])
    (path := folder / "counts.onnx").write_bytes(model.SerializeToString())
    return path, pipeline


def as_onnx(folder, length=None):
    """Beside its tokenizer.json. With `length`, it takes one row of just so many tokens."""
    import transformers

    net = transformers.AutoModelForSequenceClassification.from_pretrained(folder, attn_implementation="eager").eval()

    class Scores(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.net = net

        def forward(self, ids, mask):
            additive = (1.0 - mask[:, None, None].float()) * -1e9
            return self.net(input_ids=ids, attention_mask=additive).logits.softmax(dim=-1)

    ones, names = torch.ones(1, length or 5, dtype=torch.long), ["input_ids", "attention_mask"]
    axes = None if length else dict.fromkeys(names, (0, 1))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Scores().eval(),
            (ones, ones),
            path := folder / f"model{length}.onnx",
            dynamo=False,
            input_names=names,
            dynamic_axes=axes and {name: list(one) for name, one in axes.items()},
        )
    return path
