# Each experiment is a Snakemake target. Its runs are
# datasets × sizes × chunks × seeds × systems, and in a system, sharing × auxiliary.
# Without `datasets` it takes all that are neither synthetic nor supplementary.

experiments:
  demo:
    title: Demo on a synthetic corpus
    datasets: [demo]
    sizes: [250, 1000]
    systems:
      - system: identity
      - system: lookup
      - system: channel
      - system: seq2seq
        settings: &impatient {patience_updates: 0} # a first look should not take long
      - system: seq2seq
        sharing: SEADP
        auxiliary: [autoencoding]
        settings: *impatient

  quick:
    title: A first learning curve
    datasets: [de_r]
    sizes: [100, 250, 500, 1000]
    systems:
      - system: identity
      - system: lookup
      - system: seq2seq
      - system: seq2seq
        sharing: SEADP
        auxiliary: &all_tasks [[autoencoding, g2p, lemmatization]]

  sharing:
    title: "What to share? (2019, experiment 1)"
    report: sharing
    datasets: [de_r] # the paper has en, which may not be redistributed
    sizes: [1000]
    systems:
      - system: seq2seq
        sharing: all
        auxiliary: *all_tasks

  auxiliary:
    title: "Which auxiliary tasks? (2019, experiment 2)"
    report: auxiliary
    sizes: [1000]
    systems:
      - system: identity
      - {system: seq2seq, seeds: [0, 1, 2]}
      - system: seq2seq
        sharing: SEADP
        auxiliary: [autoencoding, lemmatization]
        decodings: [beam, autoencoding, lemmatization] # also through the task's own branch
      - {system: seq2seq, sharing: SEADP, auxiliary: [g2p]}
      - {system: seq2seq, sharing: SEADP, auxiliary: *all_tasks, seeds: [0, 1, 2]}

  curves:
    title: "How much training data? (2019, experiment 3)"
    sizes: &all_sizes [100, 250, 500, 1000, 2500, 5000, 10000, 25000, 50000]
    systems:
      - system: identity
      - system: lookup
      - system: seq2seq
      - system: seq2seq
        sharing: [SEADP, SEDP, SEATDP] # the best three in `sharing`; the first is the paper's too
        auxiliary: *all_tasks

  zero_shot:
    title: "Zero-shot learning (2019, experiment 4)"
    report: zero_shot
    sizes: [1000] # from each dataset of another language
    systems:
      - system: identity
      - system: seq2seq
        variant: zero-shot
        zero_shot: true
        settings: {samples_per_task: 1000, auxiliary_batch_size: 4, epochs: 10, patience: 0}

  anselm:
    title: "Learning to pronounce (2017)"
    report: anselm
    datasets: [de_a]
    by_text: true
    sizes: [all]
    systems:
      - system: rules
      - system: perceptron
      - system: tagger
        auxiliary: [[], other_texts]
      - system: seq2seq
        variant: "2017"
        sharing: SEATD
        auxiliary: [[], g2p]
        decodings: [greedy, beam, filtered]
        probe: true
        settings: &settings_2017
          attention: none
          embedding_size: 128
          hidden_size: 128
          dropout: 0.3
          state_dropout: false
          learning_rate: 0.003
          clip_norm: 0
          batch_size: 50
          auxiliary_batch_size: 50
          epochs: 50
          patience: 0
          max_length: 14
      - system: seq2seq
        variant: 2017+attention
        sharing: SEATD
        auxiliary: [[], g2p]
        decodings: [greedy, filtered]
        probe: true
        settings: {<<: *settings_2017, attention: previous}

  comparison:
    title: All systems, beside the published ones
    report: comparison
    supplementary: true
    draw: [lookup, rules, smt, seq2seq, channel, cSMTiser+LM]
    sizes: *all_sizes
    chunks: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    systems:
      - system: identity
        chunks: 0
      - system: lookup
      - system: rules
      - system: perceptron
      - system: smt
      - system: channel
      - {system: channel, sizes: all, chunks: 0}
      - {system: smt, sizes: all, chunks: 0}
      - {system: tagger, chunks: 0}
      - {system: seq2seq, chunks: 0}
      - {system: hybrid, chunks: 0, auxiliary: [autoencoding]}
      # The unlabelled text is the source side of the training split. Size 0 has no labels.
      - {system: channel, variant: self-training, unlabelled: true, sizes: [0, 100, 1000]}
      - {system: channel, variant: no frequencies, settings: {frequencies: false}, sizes: [100, 1000]}
      - {system: channel, variant: no modern text, modern: false, sizes: [100, 1000]}
      - system: channel # the published systems' resources
        variant: no frequencies or text
        settings: {frequencies: false}
        modern: false
        sizes: [100, 1000]
      - {system: channel, variant: no reranker, settings: {reranker: false}, sizes: [100, 1000]}
      - {system: channel, variant: no caution, settings: {caution: false}, sizes: [100, 1000]}
      - {system: channel, variant: no context, settings: {context: false}, sizes: [100, 1000]}

  # Score the test splits only with a final system. Until then, use --config split=dev.
  leaderboard:
    title: Leaderboard
    report: leaderboard
    split: test
    sizes: [0, 100, 500, 1000, 2500, 5000, all]
    chunks: [0, 1, 2]
    systems:
      - {system: lookup, tracks: pairs}
      - {system: rules, tracks: word_list} # its method needs one
      - {system: smt, tracks: [pairs, word_list]}
      - {system: channel, tracks: [pairs, word_list, open, unlabelled]}
      - {system: channel, tracks: open, variant: no initial weights, without: initial weights}

  # A worked example of an outside program. docs/adding-a-system.md says how to install it.
  yoyodyne:
    title: Yoyodyne's transformer beside our systems
    datasets: [sv]
    sizes: [1000]
    baseline: lookup
    systems:
      - system: lookup
      - system: smt
      - system: yoyodyne
        command: sh examples/yoyodyne/run.sh {train} {input} {output} {work} {seed} {epochs}
        settings: {epochs: 60}
        sources: [examples/yoyodyne/transformer.yaml, examples/yoyodyne/requirements.txt]
        resources: {runtime: 10, mem_mb: 2000}

  # A worked example of a Python class. It needs examples/huggingface/requirements.txt.
  huggingface:
    title: A fine-tuned pretrained model beside lookup
    datasets: [demo]
    sizes: [250]
    baseline: lookup
    systems:
      - system: lookup
      - system: examples.huggingface.finetune:FineTuned
        settings: {model: google-t5/t5-small, epochs: 3} # small enough for a first try on a CPU
