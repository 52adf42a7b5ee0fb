# The datasets and each language's auxiliary data. docs/adding-a-language.md explains the keys.
# "pinned:" files are downloaded from a fixed commit and checked against a built-in checksum.

languages:
  de:
    auxiliary: {g2p: "pinned:wikipron.de", lemmatization: "pinned:unimorph.de"}
    modern: pinned:text.de/*
  en:
    auxiliary: {g2p: "pinned:wikipron.en", lemmatization: "pinned:unimorph.en"}
    modern: pinned:text.en/*
  es:
    auxiliary: {g2p: "pinned:wikipron.es", lemmatization: "pinned:unimorph.es"}
    modern: pinned:text.es/*
  fr:
    auxiliary: {g2p: "pinned:wikipron.fr", lemmatization: "pinned:unimorph.fr"}
    modern: pinned:text.fr/*
  hu:
    auxiliary: {g2p: "pinned:wikipron.hu", lemmatization: "pinned:unimorph.hu"}
    modern: pinned:text.hu/*
  is:
    auxiliary: {g2p: "pinned:wikipron.is", lemmatization: "pinned:unimorph.is"}
    modern: pinned:text.is/*
  nl:
    modern: pinned:text.nl/*
  pt:
    auxiliary: {g2p: "pinned:wikipron.pt", lemmatization: "pinned:unimorph.pt"}
    modern: pinned:text.pt/*
  sl:
    auxiliary: {g2p: "pinned:wikipron.sl", lemmatization: "pinned:unimorph.sl"}
    modern: pinned:text.sl/*
  sv:
    auxiliary: {g2p: "pinned:wikipron.sv", lemmatization: "pinned:unimorph.sv"}
    modern: pinned:text.sv/*

datasets:
  demo:
    title: Synthetic Early Modern English
    language: en
    synthetic: true
  de_a:
    title: German (Anselm)
    language: de
    train: pinned:german-anselm.train
    dev: pinned:german-anselm.dev
    test: pinned:german-anselm.test
    train_tokens: 233937
    texts: config/anselm_texts.tsv
  de_r:
    title: German (RIDGES)
    language: de
    train: pinned:german-ridges.train
    dev: pinned:german-ridges.dev
    test: pinned:german-ridges.test
    train_tokens: 41865
    drop_malformed: true # one training row has a single column
  en:
    title: English
    language: en
    train: data/english-icamet.train.txt
    dev: data/english-icamet.dev.txt
    test: data/english-icamet.test.txt
    obtain: ICAMET may not be redistributed; see http://stp.lingfil.uu.se/histcorp/tools.html
  es:
    title: Spanish
    language: es
    train:
      - pinned:spanish-ps16.train
      - pinned:spanish-ps17.train
      - pinned:spanish-ps18.train
      - pinned:spanish-ps19.train
    dev:
      - pinned:spanish-ps16.dev
      - pinned:spanish-ps17.dev
      - pinned:spanish-ps18.dev
      - pinned:spanish-ps19.dev
    test:
      - pinned:spanish-ps16.test
      - pinned:spanish-ps17.test
      - pinned:spanish-ps18.test
      - pinned:spanish-ps19.test
    train_tokens: 97320
  hu:
    title: Hungarian
    language: hu
    train: pinned:hungarian-hgds.train
    dev: pinned:hungarian-hgds.dev
    test: pinned:hungarian-hgds.test
    train_tokens: 134028
  is:
    title: Icelandic
    language: is
    train: pinned:icelandic-icepahc.train
    dev: pinned:icelandic-icepahc.dev
    test: pinned:icelandic-icepahc.test
    train_tokens: 49633
  pt:
    title: Portuguese
    language: pt
    train:
      - pinned:portuguese-ps16.train
      - pinned:portuguese-ps17.train
      - pinned:portuguese-ps18.train
      - pinned:portuguese-ps19.train
    dev:
      - pinned:portuguese-ps16.dev
      - pinned:portuguese-ps17.dev
      - pinned:portuguese-ps18.dev
      - pinned:portuguese-ps19.dev
    test:
      - pinned:portuguese-ps16.test
      - pinned:portuguese-ps17.test
      - pinned:portuguese-ps18.test
      - pinned:portuguese-ps19.test
    train_tokens: 222525
  sl_b:
    title: Slovene (Bohorič)
    language: sl
    train: pinned:slovene-goo300k-bohoric.train
    dev: pinned:slovene-goo300k-bohoric.dev
    test: pinned:slovene-goo300k-bohoric.test
    train_tokens: 50025
  sl_g:
    title: Slovene (Gaj)
    language: sl
    train: pinned:slovene-goo300k-gaj.train
    dev: pinned:slovene-goo300k-gaj.dev
    test: pinned:slovene-goo300k-gaj.test
    train_tokens: 161240
  sv:
    title: Swedish
    language: sv
    train: pinned:swedish-gaw.train
    dev: pinned:swedish-gaw.dev
    test: pinned:swedish-gaw.test
    train_tokens: 24465
  fr:
    title: French (FreEMnorm)
    language: fr
    train: pinned:freemnorm.train/*
    dev: pinned:freemnorm.dev/*
    test: pinned:freemnorm.test/*
    train_tokens: 212982
    sentences: true
    supplementary: true
  en_plays:
    title: English (EarlyPrint plays)
    language: en
    train: pinned:earlyprint.train/*
    dev: pinned:earlyprint.dev/*
    test: pinned:earlyprint.test/*
    train_tokens: 202389
    format: earlyprint
    automatic_labels: true
    supplementary: true
  de_dta:
    title: German (DTA, 1610 to 1895)
    language: de
    train: pinned:c6.train/*
    dev: pinned:c6.dev/*
    test: pinned:c6.test/*
    train_tokens: 357995
    format: orthcorr
    automatic_labels: true
    supplementary: true
