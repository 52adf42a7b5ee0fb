import pytest

from tests.helpers.support import command, tsv


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({}, ""),
        ({"dev": "one.train.tsv"}, "also in train"),
        ({"test": "one.train.tsv"}, "test's passages are also in train"),
        ({"test": "two.dev.tsv"}, "test's passages are also in dev"),
        ({"language": "en"}, ""),
        ({"language": "en", "dev": "german.tsv"}, "dev seems to be in another language"),
        ({"language": "en", "modern": "german.tsv"}, "modern text seems to be in another"),
        ({"language": "dutch"}, "not a language code"),
        ({"columns": [2, 1]}, "swapped"),
    ],
)
def test_check_warns(workspace, change, warning):
    german = "der hund ist nicht im haus und wir haben auch keine katze mehr".split()
    workspace.write("german.tsv", tsv(zip(german, german, strict=True)))
    workspace.add_dataset(two=workspace.datasets["two"] | {"train": "one.train.tsv"} | change)
    said = command("check", "two").out
    assert said.count("warning") == bool(warning) and warning in said
