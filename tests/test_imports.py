import subprocess
import sys


def imported_by(code):
    code += "; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_planning_the_command_and_channel_do_not_import_torch(workspace):
    code = (
        "import histnorm, histnorm.cli, histnorm.benchmark.plan as p, histnorm.benchmark.config "
        "as c;"
        "p.Plan(c.load_options([])); histnorm.train([('vnd', 'und')]).normalize('vns')"
    )
    assert "torch" not in imported_by(code)


def test_normalizing_does_not_import_the_benchmark_s_libraries(model_file):
    modules = imported_by(f"import histnorm; histnorm.load({str(model_file)!r}).normalize('vns')")
    assert not modules & {"pyarrow", "pandas"}


def test_a_neural_run_imports_only_what_a_gpu_machine_has(workspace):
    plan = workspace.plan("texts=M4", "sizes=30", "systems=[seq2seq,tagger]")
    specs = plan.specs_of("anselm")
    for name in {name for spec in specs for name in spec.inputs()}:
        plan.catalog.ensure_prepared(name)
    absent = "pandas pydantic numba rapidfuzz scipy sklearn yaml regex wordfreq pooch rich".split()
    for name in absent:
        workspace.write(f"{name}.py", "raise ImportError")
    code = (
        "from pathlib import Path;"
        "import histnorm.benchmark.execute; from histnorm.benchmark.runner import Spec, execute;"
        "[execute(Spec.from_json(s, ''), Path('results'), 'cpu') for s in "
        f"{[j.to_json() for j in specs]}]"
    )
    assert "torch" in imported_by(code)
    assert all(plan.finished(spec) for spec in specs)
