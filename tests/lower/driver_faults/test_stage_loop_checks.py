from shadergen.lower.driver_faults.stage_loop_checks import add_loop_checks
from shadergen.lower.entry.stages import add_stage_entries
from tests.helpers.transforms import kernel_of, pair_of, show


def checked(program):
    return add_loop_checks(add_stage_entries(program.module, program))


def test_a_kernel_reports_wherever_it_returns():
    kernel = kernel_of(
        "buffer B { int n; }; void main() { while (n > 0) { if (n-- == 7) return; } }"
    )
    assert show(checked(kernel)).count("if (isCut") == 2


def test_a_program_draws_one_colour_in_place_of_its_outputs():
    fragment = "out vec4 a; out ivec2 b[2]; void main() { a = vec4(1.0); b[1] = ivec2(2); }"
    module = checked(pair_of("void main() {}", fragment))
    assert "checked = vec4(isCut || cut > 0.0," in show(module)
    assert {"a", "b", "checked"} & {port.name for port in module.ports} == {"checked"}
