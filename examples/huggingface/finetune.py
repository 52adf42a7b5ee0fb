"""A pretrained sequence-to-sequence model from Hugging Face, fine-tuned on the training pairs."""

import math
import random
from dataclasses import dataclass
from typing import Any

from histnorm import Candidate, System, TrainingData

WORDS_PER_BATCH = 64  # in decoding
MOST_OUTPUT_TOKENS = 32


@dataclass(frozen=True)
class Settings:
    model: str = "google/byt5-small"  # it reads bytes, so no historical letter is unknown to it
    epochs: int = 10
    batch_size: int = 16
    learning_rate: float = 3e-4


class FineTuned(System):
    Settings = Settings
    neural = True  # its jobs ask for a GPU
    seeded = True
    needs_labels = True
    seconds_per_1000_tokens = 1200

    @classmethod
    def fingerprint(cls, language: str) -> str:
        """Any value declares initial weights, which keeps the system in the open tracks."""
        return "pretrained"

    def learn(self, data: TrainingData) -> None:
        import torch  # not at the top, since planning imports this module

        torch.manual_seed(self.runtime.seed)
        shuffler = random.Random(self.runtime.seed)
        self._load_pretrained()
        optimizer = torch.optim.AdamW(self.model.parameters(), self.settings.learning_rate)
        pairs = [pair for sentence in data.sentences for pair in sentence]
        self.model.train()
        for epoch in range(self.settings.epochs):
            shuffler.shuffle(pairs)
            for start in range(0, len(pairs), self.settings.batch_size):
                batch = pairs[start : start + self.settings.batch_size]
                labels = self._encode([pair.target for pair in batch]).input_ids
                labels[labels == self.tokenizer.pad_token_id] = -100  # left out of the loss
                inputs = self._encode([pair.source for pair in batch])
                loss = self.model(**inputs, labels=labels).loss
                loss.backward()
                optimizer.step()
                optimizer.zero_grad()
            self.runtime.report(f"epoch {epoch + 1}: loss {loss.item():.3f}")
        self.model.eval()

    def rank_words(self, words: list[str], alternatives: int) -> list[list[Candidate]]:
        candidates = []
        for start in range(0, len(words), WORDS_PER_BATCH):
            found = self.model.generate(
                **self._encode(words[start : start + WORDS_PER_BATCH]),
                num_beams=max(2, alternatives),
                num_return_sequences=alternatives,
                max_new_tokens=MOST_OUTPUT_TOKENS,
                length_penalty=0.0,  # so that a score is a log-probability
                return_dict_in_generate=True,
                output_scores=True,
            )
            texts = self.tokenizer.batch_decode(found.sequences, skip_special_tokens=True)
            candidates += map(Candidate, texts, map(math.exp, found.sequences_scores.tolist()))
        return [candidates[n : n + alternatives] for n in range(0, len(candidates), alternatives)]

    def state(self) -> dict[str, Any]:
        """A model file keeps numpy arrays as safetensors, outside its JSON."""
        return {name: w.detach().cpu().numpy() for name, w in self.model.named_parameters()}

    def restore(self, state: dict[str, Any]) -> None:
        import torch

        self._load_pretrained()
        for name, weight in self.model.named_parameters():
            weight.data.copy_(torch.from_numpy(state[name]))

    def _load_pretrained(self) -> None:
        import torch
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        device = self.runtime.device
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        self.tokenizer = AutoTokenizer.from_pretrained(self.settings.model)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(self.settings.model).to(device)

    def _encode(self, words: list[str]) -> Any:
        return self.tokenizer(words, padding=True, return_tensors="pt").to(self.model.device)
