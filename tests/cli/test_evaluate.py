"""`histnorm evaluate`"""

import json

import pytest

from tests.helpers.support import PAIRS, command, tsv, write


def test_evaluate():
    write("gold.tsv", "original\tnormalized\nvnd\tund\n\njn\tihn\nleer\t\nder\tder\n")
    write("train.tsv", tsv(PAIRS[:1]))
    write("one.txt", "und\nin\nder\n")
    write("two.tsv", "original\toriginal\nvnd\tvnd\n\njn\tjn\nleer\tleer\nder\tder\n")
    arguments = "evaluate", "gold.tsv", "one.txt", "--train", "train.tsv", "--against", "two.tsv"
    result = json.loads(command(*arguments, "--json").out)
    assert (result["tokens"], result["accuracy"], result["cer"]) == pytest.approx((3, 2 / 3, 1 / 9))
    assert (result["known"]["accuracy"], result["unknown"]["accuracy"]) == (1, 0.5)
    assert result["against"]["difference"] == pytest.approx(1 / 3)
    assert "jn → in, not ihn" in command(*arguments).out


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("a\tb\nx\td\n", "error: out.tsv:2: has 'x' where gold.tsv:3 has 'c'\n"),
        ("b\n", "error: gold.tsv:3: no prediction; out.tsv ends after 1 of 2\n"),
        ("b\nd\ne\n", "error: out.tsv:3: more predictions than gold.tsv has pairs\n"),
    ],
)
def test_files_that_do_not_line_up(predicted, message):
    write("gold.tsv", "a\tb\n\nc\td\n")
    write("out.tsv", predicted)
    assert command("evaluate", "gold.tsv", "out.tsv").err == message


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        ("haue mercie, olde kinge\thave mercy, old king\n", "have mercy, old kinge\n"),
        ("Have mercy,\nold king. \n\n", "Have mercy, old kinge.\n"),
        ("haue\thave\nmercie\tmercy\nolde\told\nkinge\tking\n", "have mercy, old kinge.\n"),
    ],
)
def test_evaluate_aligns_the_words_of_running_text(tmp_path, gold, predicted):
    (tmp_path / "gold.txt").write_text(gold)
    (tmp_path / "out.txt").write_text(predicted)
    result = command("evaluate", tmp_path / "gold.txt", tmp_path / "out.txt", "--json")
    assert [json.loads(result.out)[key] for key in ("tokens", "accuracy")] == [4, 0.75]


def score(*arguments):
    return json.loads(command("evaluate", *arguments, "--json").out)["accuracy"]


def test_the_gold_column_is_not_scored_against_itself():
    rows = "vnd,und,und\njn,ihn,in\n"
    write("both.csv", f"original,normalized,System\n{rows}")
    assert score("both.csv", "both.csv") == 0.5
    write(
        "both.csv", "original,normalized,predicted,prediction score\nvnd,und,und,1\njn,ihn,in,0\n"
    )
    assert score("both.csv", "both.csv") == 0.5
    write("gold.csv", "original,output\nvnd,und\njn,ihn\n")
    write("both.csv", f"original,output,normalized\n{rows}")
    assert score("gold.csv", "both.csv") == 0.5
    write("both.csv", f"original,normalized,VARD\n{rows}")
    assert "call that column 'predicted'" in command("evaluate", "both.csv", "both.csv").err


@pytest.mark.parametrize(
    ("name", "gold", "options"),
    [
        ("gold.csv", "original,normalized\nvnd,und\n-der,-der\nleer,\n", []),
        ("gold.txt", "original;normalized\nvnd;und\nder;der\n", []),
        ("gold.tsv", '"vnd"\t"und"\n"der"\t"der"\n', []),
        ("gold.csv", "A,B\nvnd,und\nder,der\n", ["--columns", "A,B"]),
    ],
)
def test_a_table_that_histnorm_wrote_is_scored(model_file, name, gold, options):
    write(name, gold)
    chosen = ["--column", "A"] if options else []
    output = f"out{name[-4:]}"
    command("normalize", model_file, name, "--format", "table", *chosen, "-o", output)
    if name == "gold.tsv":
        write(output, gold)  # without a header, three columns cannot be told apart
    assert score(name, output, *options) == 1
