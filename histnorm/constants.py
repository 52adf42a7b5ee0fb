"""The numbers that can change an answer of `channel`, and of the normalizer around it.

A few more are derived from these where they are used. The weights are fitted.
A cost is a negative natural logarithm of a probability.
How each was chosen stands behind it:

    [held out]  compared on held-out training data of all languages, and the editions' first halves
    [usual]     a usual value in the field, never tuned
    [time]      bounds time or memory; more of it changes hardly any answer
    [policy]    a decision, not an estimate
"""

# Deciding
COST_RATIO = 2.0  # a right word changed is as bad as so many left in old spelling [policy]
LEAST_SHARE = 0.001  # a smaller share counts as none, or is raised to this [held out]
SURE_OF_CAPITAL = 0.93  # the probability from which a word gains or loses its capital [policy]

# The prior on spelling: how probably a modern letter is written in a certain way
COPY = 0.8  # as itself [held out]
LIKELY_EDIT = 0.08  # by a row of its language's lore, or in another shape [held out]
COMMON_EDIT = 0.02  # by common lore, with another accent, doubled, or abbreviated [held out]
RARE_EDIT = 0.006  # as another vowel, or with a silent e or h [held out]
LOST_LETTER = 0.002  # not at all [held out]
ANY_EDIT = 0.0004  # as any other letter [held out]

# The edit model
SEGMENT_EDITS = 4  # in a learned segment, and the order of the n-gram model of edits [held out]
EDIT_PSEUDO_COUNT = 2.0  # how many observations a prior is worth [held out]
PRIOR_FLOOR = 0.5  # the part of the prior that no data removes: another hand may differ [held out]
DIRECT_SHARE = 0.2  # of P(modern | old) beside P(old | modern), in ordering a search [held out]

# The modern language
RAREST_SHARE = 0.02  # of text is words too rare to be counted; as much is in no lexicon [held out]
LIST_TOKENS = 2_000_000  # how much running text the word lists' frequencies are worth [held out]
UNSEEN_TOKENS = 2000  # a pseudo-count of tokens, for the words that a text lacks [held out]
COMMON_COST = 15.0  # a word is common if it costs less: once in three million words [held out]
SAMPLED_WORDS = 80_000  # the commonest, from which letters and their n-grams are learned [time]
CHARACTER_ORDER = 6  # of the character n-gram models [held out]
DISCOUNT = 0.8  # Kneser-Ney's [usual]
UNSEEN_SYMBOL_COST = 10.0  # in an n-gram model [usual]
NEXT_WORD_COST = 2.0  # of a space, hyphen or apostrophe inside a candidate [held out]
SHORTEST_STEM = 3  # letters, in a part of a compound or before an ending [usual]
NOUN_SHARE = 0.13  # of tokens: names are fewer, and names with nouns more [usual]
COMMON_WORDS = 300  # each is a class of its own in the bigrams of classes [held out]
BIGRAM_PSEUDO_COUNT = 0.7  # added to an observed and to an expected count [held out]
WORD_PSEUDO_COUNT = 5.0  # how many uses of a word it takes to believe its own statistics [usual]

# The search for candidates
WORD_WEIGHT = 0.6  # of a word's cost beside the cost of its spelling [held out]
CHARACTER_WEIGHT = 0.35  # the same for a character model [held out]
BEAM_WIDTH = 20  # in the lexicon; the other searches have a quarter of it [time]
BEAM_MARGIN = 15.0  # how far a hypothesis may fall behind, before its model's weight [time]

# The sentence
LATTICE_SHARE = 0.01  # of its token's best reading, for a reading to stay in the lattice [time]
MEANT_AS_WRITTEN = 0.2  # the chance of that, however the corpus reads a word [held out]
WINDOW = 25  # tokens on each side that tell what kind of text this is [held out]
MOST_HANDS = 64  # passages of the training text that a token's neighbours are compared with [time]
RUNNING_LOG_ODDS = 4.0  # that tokens are running text and no list, before evidence [held out]
LATIN_LETTER_COST = 1.8  # a Latin word's cost grows by this with each letter [held out]
LATIN_EVIDENCE = 3.0  # the most that one word says for or against a Latin quotation [held out]

# Tokens
LONGEST_PHRASE = 4  # words; a longer pair is a sentence, and is aligned [usual]
LONGEST_ABBREVIATION = 6  # letters before a full stop [usual]

# Fitting
FOLDS = 5  # [usual]
STRETCH_TOKENS = 500  # in one piece of a fold, and at least in one hand [held out]
HELD_OUT_TOKENS = 10_000  # enough for fitting the weights, over all folds [time]
WEIGHTS_PSEUDO_COUNT = 1000.0  # how many held-out words the initial weights are worth [held out]
RIDGE = 0.05  # holds those weights whose features the held-out words hardly vary [held out]

# Learning from unlabelled text, from dictionaries, and on top of a base
SELF_TRAINING_TOKENS = 30_000  # that are read, from all over the text [time]
PSEUDO_LABEL_WEIGHT = 0.3  # of a certain one, where a labelled pair has 1 [held out]
HARDLY_ANY = 0.02  # pairs with so few repeats, or so few unchanged words, are a dictionary [usual]
BASE_WORDS = 300.0  # how many of the user's distinct words a base's spelling is worth [held out]
BASE_TOKENS = 1000.0  # a base's answer is worth that word's uses in so much modern text [policy]
