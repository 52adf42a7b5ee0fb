"""What `benchmarks.speed` measures. Each runs in a process of its own, the peers in their own venv.

A contestant reads the name of a job from stdin, does it, and prints the CPU seconds that it took.
"""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

Jobs = dict[str, Callable[[], object]]
BATCH = 30
DECODING_BATCH = 128


def batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _networks(data: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    from histnorm.systems.base import Runtime
    from histnorm.systems.seq2seq.network import Network
    from histnorm.systems.seq2seq.settings import Seq2SeqSettings
    from histnorm.systems.seq2seq.vocabulary import symbols_of

    single = [[tuple(pair) for pair in data["train"]]]
    setups = {"train": (single, ""), "train SEADP": (single + data["auxiliary"], "SEADP")}
    return {
        job: (Network(symbols_of(tasks), Seq2SeqSettings(sharing=sharing), Runtime()), tasks)
        for job, (tasks, sharing) in setups.items()
    }


def ours(data: dict[str, Any]) -> Jobs:
    from histnorm.nn.adam import Adam
    from histnorm.systems.seq2seq.search import Search

    def trainer(network: Any, tasks: Any) -> Callable[[], None]:
        optimizer, epochs = Adam(network.model.parameters(), 0.001, 5), iter(range(1000))

        def epoch() -> None:
            for batch in network.epoch(tasks, next(epochs)):
                optimizer.minimize(network.model(batch))

        return epoch

    networks = _networks(data)
    single = networks["train"][0]
    return {job: trainer(*setup) for job, setup in networks.items()} | {
        "greedy": lambda: single.search(data["words"], Search(beam=1)),
        "beam 5": lambda: single.search(data["words"], Search(beam=5)),
    }


def plain(data: dict[str, Any]) -> Jobs:
    from histnorm.nn.loop import balanced_batches
    from tests import reference

    def trainer(network: Any, tasks: Any) -> Callable[[], None]:
        model, optimizer = network.model.train(), torch.optim.Adam(network.model.parameters())

        def epoch() -> None:
            for batch in balanced_batches(tasks[0], tasks[1:], network.settings, 0, 0):
                optimizer.zero_grad()
                reference.loss(model, batch, model.masks(sum(map(len, batch)))).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
                optimizer.step()

        return epoch

    return {job: trainer(*setup) for job, setup in _networks(data).items()}


def floor(data: dict[str, Any]) -> Jobs:
    """Only our step's matrix products, recorded at their true shapes, and Adam."""
    from torch.utils._python_dispatch import TorchDispatchMode

    from histnorm.nn.adam import Adam

    network, tasks = _networks(data)["train"]
    optimizer, calls = Adam(network.model.parameters(), 0.001, 5), []
    kept = {"mm", "addmm", "addmm_", "bmm", "baddbmm", "_fused_adam_"}
    operands: dict[Any, Any] = {}  # one for each shape, so that the floor stays in the cache

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(
            self, function: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            if function.overloadpacket.__name__ in kept:
                keys = [
                    (n, a.shape, a.stride()) if torch.is_tensor(a) else (n, function)
                    for n, a in enumerate(args)
                ]
                shared = [operands.setdefault(key, a) for key, a in zip(keys, args, strict=True)]
                calls.append((function, shared, kwargs or {}))
            return function(*args, **(kwargs or {}))

    with Recorder():
        for batch in network.epoch(tasks, 0):
            optimizer.minimize(network.model.train()(batch))

    @torch.no_grad()
    def replay() -> None:
        for function, args, kwargs in calls:
            function(*args, **kwargs)

    return {"train": replay}


def yoyodyne(data: dict[str, Any]) -> Jobs:
    """Its model and batches in a bare loop, without Lightning's overhead, and with oneDNN off."""
    from yoyodyne import data as yoyodyne_data
    from yoyodyne import models

    folder = Path(tempfile.mkdtemp())
    for name, pairs in (("train", data["train"]), ("words", [(w, w) for w in data["words"]])):
        (folder / name).write_text("".join(f"{s}\t{t}\n" for s, t in pairs), encoding="utf-8")
    train, words = str(folder / "train"), str(folder / "words")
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
        with torch.backends.mkldnn.flags(enabled=False):
            for batch in training:
                optimizer.zero_grad()
                model.training_step(batch, 0).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
                optimizer.step()

    @torch.inference_mode()
    def decode(beam: int) -> None:
        model.eval().beam_width = beam
        model.trainer = SimpleNamespace(validating=False, sanity_checking=False)
        with torch.backends.mkldnn.flags(enabled=False):
            for batch in decoding:
                model.predict_step(batch, 0)

    return {"train": epoch, "greedy": lambda: decode(1), "beam 5": lambda: decode(5)}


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
        with torch.no_grad():
            for batch in decoding:
                search(model, batch, 2 * batch.src.shape[1] + 8, beam, -1, return_attention=False)

    return {"train": epoch, "greedy": lambda: decode(1), "beam 5": lambda: decode(5)}


CONTESTANTS = {
    "histnorm": ours,
    "plain": plain,
    "floor": floor,
    "Yoyodyne": yoyodyne,
    "Joey NMT": joey,
}


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    jobs = CONTESTANTS[sys.argv[1]](json.loads(Path(sys.argv[2]).read_text(encoding="utf-8")))
    print(json.dumps({"jobs": list(jobs), "start-up s": time.process_time()}), flush=True)
    for line in sys.stdin:
        started = time.process_time()
        jobs[line.strip()]()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(json.dumps({"seconds": time.process_time() - started, "peak MB": peak}), flush=True)


if __name__ == "__main__":
    main()
