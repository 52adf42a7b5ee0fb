from pathlib import Path

from histnorm.evaluation.error_analysis import count_errors, score_changes
from tests.helpers.support import command


def test_each_error_has_one_kind():
    rows = [
        ("vnd", "und", "und"),
        ("baum", "baum", "bäume"),
        ("seyn", "sein", "seyn"),
        ("jn", "ihn", "in"),
        ("gehts", "geht es", "gehts"),
        ("artzeneyen", "Arzneien", "arzneien"),
    ]
    counts = count_errors(*zip(*rows, strict=True))
    kinds = "wrongly_changed", "wrongly_left", "wrong_change", "split_or_merge", "case"
    assert [counts[kind] for kind in kinds] == [1] * 5
    assert [counts[f"{band}_errors"] for band in ("short", "medium", "long")] == [3, 1, 1]
    assert score_changes(counts) == {"precision": 1 / 4, "recall": 1 / 5}


def test_evaluate_shows_the_same_analysis_and_where_two_systems_part(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.tsv").write_text("vnd\tund\nale\tale\nhaue\thave\nvpon\tupon\n")
    Path("ours.txt").write_text("und\nare\nhaue\nupon\n")
    Path("theirs.txt").write_text("und\nale\nhaue\nupon\n")
    shown = command("evaluate", "gold.tsv", "ours.txt", "--against", "theirs.txt").out
    assert "Changes: precision 66.67%, recall 66.67%." in shown
    assert "Errors: 1 wrongly changed, 1 wrongly left." in shown
    assert "ale → are / ale; right is ale" in shown and "case:kept|" in shown
