"""Hold a case to its budget on every GPU."""

from dataclasses import replace

from shadergen.golden.results import FAILED, NOT_RUN, OVER_BUDGET, PASSED, Result
from shadergen.jobs.costs import measure
from shadergen.jobs.job import Job
from shadergen.jobs.request import Request
from shadergen.project.model import Case
from shadergen.support.errors import MissingToolError, ShadergenError

# Stands in the place of a target's name.
BUDGET = "budget"


def check_budget(case: Case, job: Job | ShadergenError, request: Request) -> Result:
    result = Result(case.name, BUDGET, FAILED, source=case.source, cause=OVER_BUDGET)
    try:
        if isinstance(job, ShadergenError):
            raise job
        costs = measure(job.program, replace(request, format=job.format))
    except ShadergenError as error:
        status = NOT_RUN if isinstance(error, MissingToolError) else FAILED
        return replace(result, status=status, message=str(error), diagnostics=error.diagnostics)
    excesses = [
        f"{cost.gpu}: {getattr(cost, what):,} {what}, over the budget of {most:,}"
        for what, most in case.budget.items()
        for cost in costs
        if getattr(cost, what) > most
    ]
    return replace(result, status=FAILED if excesses else PASSED, message="\n".join(excesses))
