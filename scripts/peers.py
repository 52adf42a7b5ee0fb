"""Other toolkits' models of the same widths, in each setting that might be their fastest."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import torch

Jobs = dict[str, Callable[[], object]]
BATCH = 30
DECODING_BATCH = 128
# oneDNN's LSTM is slow for single steps, but its products are what makes bfloat16 fast.
FLOAT32_SETTINGS = ("float32 without oneDNN", "float32 with oneDNN")
BFLOAT16_SETTINGS = ("bfloat16", "bfloat16 outside the LSTMs")
_lstm = torch.nn.LSTM.forward


def batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _in_each_setting(
    epoch: Callable[[], None], decode: Callable[[int], None], bfloat16: bool
) -> Jobs:
    jobs: Jobs = {"train": epoch, "greedy": partial(decode, 1), "beam 5": partial(decode, 5)}
    return {
        f"{job}/{name}": _setting(name)(work)
        for job, work in jobs.items()
        for name in FLOAT32_SETTINGS + BFLOAT16_SETTINGS * bfloat16
    }


@contextmanager
def _setting(name: str) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(
            torch.backends.mkldnn.flags(allow_tf32=None, enabled="without oneDNN" not in name)
        )
        # Without the cache, since the weights change inside the block.
        stack.enter_context(torch.autocast("cpu", enabled="bfloat16" in name, cache_enabled=False))
        if "outside" in name:
            stack.enter_context(patch.object(torch.nn.LSTM, "forward", _lstm_in_float32))
        yield


def _lstm_in_float32(layer: Any, x: Any, state: Any = None) -> Any:
    with torch.autocast("cpu", enabled=False), torch.backends.mkldnn.flags(False, allow_tf32=None):
        return _lstm(layer, x.float(), state and tuple(part.float() for part in state))


def yoyodyne(data: dict[str, Any]) -> Jobs:
    """Its model and batches in a bare loop, without Lightning's overhead."""
    from yoyodyne import data as yoyodyne_data
    from yoyodyne import models

    folder = Path(tempfile.mkdtemp())
    for name, pairs in (("train", data["train"]), ("words", [(w, w) for w in data["words"]])):
        (folder / name).write_text("".join(f"{s}\t{t}\n" for s, t in pairs), encoding="utf-8")
    train = str(folder / "train")
    words = str(folder / "words")
    module = yoyodyne_data.DataModule(
        model_dir=str(folder), train=train, val=train, predict=words, batch_size=BATCH
    )
    training = list(module.train_dataloader())
    module.batch_size = DECODING_BATCH
    decoding = list(module.predict_dataloader())
    model = models.SoftAttentionLSTMModel(
        source_encoder=models.modules.LSTMEncoder(embedding_size=60, hidden_size=150, dropout=0.2),
        embedding_size=60,
        decoder_hidden_size=300,
        decoder_dropout=0.2,
        max_target_length=40,
        vocab_size=module.vocab_size,
        target_vocab_size=module.target_vocab_size,
    )
    model.log = lambda *args, **kwargs: None
    optimizer = torch.optim.Adam(model.parameters())

    def epoch() -> None:
        model.train().beam_width = 1
        for batch in training:
            optimizer.zero_grad()
            model.training_step(batch, 0).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
            optimizer.step()

    @torch.inference_mode()
    def decode(beam: int) -> None:
        model.eval().beam_width = beam
        model.trainer = SimpleNamespace(validating=False, sanity_checking=False)
        for batch in decoding:
            model.predict_step(batch, 0)

    return _in_each_setting(epoch, decode, data["bfloat16"])


def joey(data: dict[str, Any]) -> Jobs:
    from joeynmt.batch import Batch
    from joeynmt.model import build_model
    from joeynmt.search import search
    from joeynmt.vocabulary import Vocabulary

    specials = {"unk": "<unk>", "pad": "<pad>", "bos": "<s>", "eos": "</s>"}
    names: dict[str, Any] = {f"{name}_token": token for name, token in specials.items()}
    names |= {f"{name}_id": number for number, name in enumerate(specials)}
    letters = sorted({c for pair in data["train"] for word in pair for c in word})
    vocabulary = Vocabulary(letters, SimpleNamespace(**names, sep_token=None, lang_tags=[]))
    common = {
        "type": "recurrent",
        "rnn_type": "lstm",
        "embeddings": {"embedding_dim": 60},
        "dropout": 0.2,
    }
    encoder = common | {"hidden_size": 150, "bidirectional": True}
    decoder = common | {"hidden_size": 300, "attention": "bahdanau", "init_hidden": "last"}
    model = build_model({"encoder": encoder, "decoder": decoder}, vocabulary, vocabulary)
    model.loss_function = ("crossentropy", 0.0)
    optimizer = torch.optim.Adam(model.parameters())

    def batch_of(pairs: list[Any], training: bool) -> Any:
        pairs = sorted(pairs, key=lambda pair: -len(pair[0]))
        source, lengths, _ = vocabulary.sentences_to_ids([list(s) for s, _ in pairs], bos=False)
        target = torch.tensor(vocabulary.sentences_to_ids([list(t) for _, t in pairs])[0])
        return Batch(
            torch.tensor(source),
            torch.tensor(lengths),
            None,
            target if training else None,
            None,
            torch.arange(len(pairs)),
            torch.device("cpu"),
            vocabulary.pad_index,
            vocabulary.eos_index,
            training,
        )

    training = [batch_of(pairs, True) for pairs in batches(data["train"], BATCH)]
    decoding = [
        batch_of([(w, w) for w in words], False) for words in batches(data["words"], DECODING_BATCH)
    ]

    def epoch() -> None:
        model.train()
        for batch in training:
            optimizer.zero_grad()
            model(return_type="loss", **vars(batch))[0].backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
            optimizer.step()

    def decode(beam: int) -> None:
        model.eval()
        autocast = {"device_type": "cpu", "enabled": torch.is_autocast_enabled("cpu")}
        with torch.no_grad():
            for batch in decoding:
                search(
                    model,
                    batch,
                    2 * batch.src.shape[1] + 8,
                    beam,
                    -1,
                    return_attention=False,
                    autocast=autocast,
                )

    return _in_each_setting(epoch, decode, data["bfloat16"])
