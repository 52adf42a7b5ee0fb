"""A noisy channel: learned segment edits times a modern lexicon, reranked and put in context.

propose   candidates.py, rewrites.py             a word's candidates
rank      features.py, ranker.py, corrections.py their probabilities, out of context
score     type_table.py, nodes.py, context.py    a lattice of the passage, and its posteriors
decide    decoding.py                            one cost ratio
"""

from histnorm.systems.channel.model import DICTIONARY, Channel, ChannelSettings

__all__ = ["DICTIONARY", "Channel", "ChannelSettings"]
