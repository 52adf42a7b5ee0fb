"""Ready-made models."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import histnorm
from histnorm import HistnormError
from histnorm.cli import app
from histnorm.data import languages, modern, vep
from histnorm.data.downloads import DataFile
from histnorm.data.lexicon import Lexicon
from histnorm.data.lore import Lore
from histnorm.files import short_hash
from histnorm.normalizer.ready_made import building, recipes
from histnorm.normalizer.training.lexicons import LexiconSources
from histnorm.systems.channel import Channel
from tests.helpers.support import ROOT

# For each version of a recipe, what it is made from. If this changes, the version must.
PINNED = json.loads((ROOT / "tests/stored/recipes.json").read_text())


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HISTNORM_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Adds xx-1600, with a corpus of one sentence. The list tells each time that it is read."""
    asked = []
    corpus = tmp_path / "corpus.tsv"
    corpus.write_text("Haue\tHave\nvs\tus\n,\t,\nspake\tspoke\n\n" * 5)
    recipe = replace(recipes.recipes()["sv-1650"], name="xx-1600", version=2, kept=["spake"])
    monkeypatch.setitem(recipes.recipes(), recipe.name, recipe)
    monkeypatch.setattr(
        building, "pinned_group", lambda g: asked.append(g) or [DataFile(str(corpus))]
    )
    return asked


def test_a_model_is_built_once_from_the_training_split_whoever_asks(builds, caplog):
    with ThreadPoolExecutor(2) as pool:
        models = list(pool.map(histnorm.load, ["xx-1600", "XX-1600@2"]))
    assert [model.normalize("HAUE vs, spake!") for model in models] == ["HAVE us, spake!"] * 2
    assert builds == ["swedish-gaw.train"] and caplog.text.count("non-commercial") == 1
    recipes.recipes()["xx-1600"].path.write_text("damaged")
    assert histnorm.load("xx-1600").normalize("haue") == "have" and len(builds) == 2


def test_a_name_stands_wherever_a_path_does(builds):
    def run(command):
        return CliRunner().invoke(app, command.split(), "haue vs").stdout

    Path("pairs.tsv").write_text("vs\twe\n")
    assert run("normalize xx-1600") == "have us"
    run("train --base xx-1600 pairs.tsv -o xx-1700")
    assert run("normalize xx-1700") == "have we"
    assert Path(run("models xx-1600 --build").strip()).is_file()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("de-1700", "there is de-1450, de-1550, de-1750$"),
        ("en-1600@7", "builds only version 2"),
        ("en-1600", "en-1600 cannot be built here: .*HISTNORM_MIRROR.*--build.*en-1600@2.histnorm"),
    ],
)
def test_a_model_that_cannot_be_had_says_why(name, message, tmp_path, monkeypatch):
    monkeypatch.setenv("HISTNORM_MIRROR", str(tmp_path))
    with pytest.raises(HistnormError, match=message):
        histnorm.load(name)
    assert not list(tmp_path.rglob("*.histnorm"))


def test_the_list_and_the_manual_agree():
    listed = json.loads(CliRunner().invoke(app, ["models", "--json"]).stdout)
    assert len(listed) >= 12 and {"en-1600", "fr-1650", "de-1750"} < {m["name"] for m in listed}
    manual = (ROOT / "docs/models.md").read_text()
    shown = CliRunner().invoke(app, ["models"]).stdout
    for model in listed:
        (row,) = (line for line in manual.splitlines() if line.startswith(f"| `{model['name']}` |"))
        assert f"| {model['unchanged']:.1f} | {model['accuracy']:.1f} |" in row
        assert model["language"] == model["name"][:2]
        for source in model["sources"]:
            assert source["licence"] in " ".join(shown.split())


def test_every_source_of_a_model_is_named():
    (german,) = json.loads(CliRunner().invoke(app, ["models", "de-1550", "--json"]).stdout)
    named = " ".join(source["source"] for source in german["sources"])
    for source in ("RIDGES", "wordfreq", "simplemma", "OpenSubtitles", "ELTeC", "Latin Library"):
        assert source in named
    assert all(source["commercial_use"] for source in german["sources"])
    assert "non-commercial" in CliRunner().invoke(app, ["models", "la"]).stdout


def made_from(recipe):
    sources = LexiconSources.built_in(recipe.language)
    corpus = [file for name in recipe.files for file in languages.pinned_group(f"{name}.train")]
    assert corpus and sources.texts
    files = [file.sha256 for file in (*corpus, *sources.lists, *sources.texts, *sources.latin)]
    settings = [recipe.capitals, recipe.dictionary, recipe.kept, repr(Lore.of(recipe.language))]
    return short_hash([files, settings, Channel.revision, Channel.fingerprint(""), modern.REVISION])


def test_a_recipe_does_not_change_under_its_version():
    found = {f"{name}@{r.version}": made_from(r) for name, r in recipes.recipes().items()}
    assert found.items() <= PINNED.items()


def test_the_vep_dictionary_gives_british_spellings_of_words_out_of_use(tmp_path):
    entries = "fauour:favor:0 favour:favor:0 loueth:loveth:1 loueth:loves:2 tis:it,is:0 ^ove:love:0"
    (tmp_path / "vep").write_text("\n".join(["# a:comment:0", *entries.split()]))
    lexicon = modern.with_usage(Lexicon(), "", ["favour " * 3])
    expected = [("fauour", "favour"), ("loueth", "loveth")]
    assert vep.read_british_spellings(tmp_path / "vep", lexicon) == expected
