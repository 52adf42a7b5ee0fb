from tests.helpers.support import command


def test_a_missing_file_stops_only_the_targets_that_need_it(workspace):
    workspace.add_dataset(later={"language": "xa", "train": "later.tsv", "dev": "later.tsv"})
    assert command("cost", "quick").code == 0
    for target in ("curves", "zero_shot"):
        assert "later.tsv: No such file" in command("cost", target).err


def test_a_prepared_file_that_was_cut_short_is_made_again(workspace):
    command("prepare", "quick")
    files = {path: path.read_bytes() for path in workspace.folder.glob("results/data/**/*.parquet")}
    for path, content in files.items():
        path.write_bytes(content[:100])
    assert command("prepare", "quick").code == 0
    assert files and all(path.read_bytes() == content for path, content in files.items())
