from shadergen.lower.driver_faults.stage_probes import add_probes
from shadergen.lower.entry.stages import add_stage_entries
from tests.helpers.transforms import kernel_of, pair_of, show


def probed(program):
    return add_probes(add_stage_entries(program.module, program))


def test_a_kernel_reports_wherever_it_returns():
    kernel = kernel_of(
        "buffer B { int n; }; void main() { while (n > 0) { if (n-- == 7) return; } }"
    )
    assert show(probed(kernel)).count("if (isCut") == 2


def test_a_program_draws_one_colour_in_place_of_its_outputs():
    fragment = "out vec4 a; out ivec2 b[2]; void main() { a = vec4(1.0); b[1] = ivec2(2); }"
    module = probed(pair_of("void main() {}", fragment))
    assert "probed = vec4(isCut || cut > 0.0," in show(module)
    assert {"a", "b", "probed"} & {port.name for port in module.ports} == {"probed"}
