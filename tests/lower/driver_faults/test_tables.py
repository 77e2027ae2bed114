from shadergen.lower.driver_faults.tables import move_tables
from tests.helpers.sources import shadertoy
from tests.helpers.transforms import lowered


def test_only_a_large_table_with_a_variable_index_moves():
    def moved(length, index):
        table = f"const int t[{length}] = int[]({', '.join(['7'] * length)});"
        return lowered(move_tables, shadertoy(f"c = vec4(t[{index}]);", table))

    assert "uniform uvec4[8] u_tables" in moved(32, "int(p.x)")
    assert "u_tables" not in moved(32, "3") + moved(31, "int(p.x)")
