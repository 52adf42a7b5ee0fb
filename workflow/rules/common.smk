import shlex

from snakemake.settings.types import DeploymentMethod

from histnorm.benchmark.bundles import Bundles
from histnorm.benchmark.config import options_from
from histnorm.benchmark.interpreter import python_command
from histnorm.benchmark.plan import Plan
from histnorm.errors import HistnormError


def stop(error):
    """Snakemake shows its own kind of error without a traceback."""
    raise WorkflowError(str(error)) from None


try:
    plan = Plan(options_from(config))
except HistnormError as error:
    stop(error)
bundles = Bundles(plan)

RESULTS = plan.results.as_posix()
USE_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = python_command(USE_CONDA)
HISTNORM = f"{PYTHON} -m histnorm"
# Not passed as params, where a change would rerun finished runs.
EXECUTE = f"{PYTHON} -m histnorm.benchmark.execute --results {shlex.quote(RESULTS)} --device {plan.options.device}"
CPU_ENV = "../../envs/cpu.yaml"
NEURAL_ENV = CPU_ENV if plan.options.device == "cpu" else "../../envs/gpu.yaml"


def logged(*parts):
    """A failed job's last words belong on the screen as well as in its log."""
    return " ".join([*parts, "2> {log:q} || (tail -n 1 {log:q} >&2; exit 1)"])


def shown(*parts):
    """A long job's progress goes to the screen as well as to its log."""
    return " ".join([*parts, "2>&1 | tee {log:q} >&2"])


def report_of(target):
    return [str(plan.folder(target) / "report.html"), str(plan.stamp(target))]


def default_reports():
    return [report_of(target) for target in plan.default_targets()]


def jobs_of(target):
    def awaited(wildcards):
        try:
            return [str(path) for path in bundles.clear_markers(target)]
        except HistnormError as error:
            stop(error)

    return awaited


def data_of_job(wildcards):
    return [ancient(str(path)) for path in bundles.inputs(wildcards.job)]


def cores_of_job(wildcards):
    """On a cluster, jobs run side by side. On one machine, a job's runs do."""
    on_cluster = workflow.non_local_exec or workflow.remote_exec
    runs = max(1, len(bundles.pending(wildcards.job)))
    processes = bundles.processes(wildcards.job) if on_cluster else runs
    return processes * bundles.threads(wildcards.job)
