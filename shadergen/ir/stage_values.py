"""The table of GLSL's built-in variables, with what each language calls them."""

from typing import NamedTuple

from shadergen.ir.types import BOOL, FLOAT, INT, UINT, VEC2, VEC4, Type, vector
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX, Stage


class StageValue(NamedTuple):
    """One variable. A spelling is empty in a language that lacks it."""

    name: str
    type: Type
    stage: Stage
    # What a language that has to declare it calls the variable.
    plain_name: str
    wgsl: str = ""
    hlsl: str = ""
    # What Godot's wrapper passes for an input. It handles the outputs one by one.
    godot: str = ""
    # Its name in GLSL for Vulkan, if that differs.
    vulkan: str = ""
    is_output: bool = False
    # Whether all invocations of a workgroup see the same value.
    is_uniform: bool = False


_UVEC3 = vector("uint", 3)
# fmt: off
POSITION = StageValue(
    "gl_Position", VEC4, VERTEX, "clipPosition", "position", "SV_Position", is_output=True)
POINT_SIZE = StageValue("gl_PointSize", FLOAT, VERTEX, "pointSize", is_output=True)
VERTEX_ID = StageValue(
    "gl_VertexID", INT, VERTEX, "vertexId", "vertex_index", "SV_VertexID", "VERTEX_ID",
    "gl_VertexIndex")
FRAG_COORD = StageValue(
    "gl_FragCoord", VEC4, FRAGMENT, "fragCoord", "position", "SV_Position", "windowPosition")
FRAG_DEPTH = StageValue(
    "gl_FragDepth", FLOAT, FRAGMENT, "fragDepth", "frag_depth", "SV_Depth", is_output=True)
GROUP_COUNT = StageValue(
    "gl_NumWorkGroups", _UVEC3, COMPUTE, "groupCount", "num_workgroups", is_uniform=True)
STAGE_VALUES = (
    POSITION, POINT_SIZE, VERTEX_ID, FRAG_COORD, FRAG_DEPTH, GROUP_COUNT,
    StageValue("gl_InstanceID", INT, VERTEX, "instanceId", "instance_index", "SV_InstanceID",
        "INSTANCE_ID", "gl_InstanceIndex"),
    StageValue("gl_FrontFacing", BOOL, FRAGMENT, "isFrontFacing", "front_facing", "SV_IsFrontFace",
        "FRONT_FACING"),
    StageValue("gl_PointCoord", VEC2, FRAGMENT, "pointCoord"),
    StageValue("gl_GlobalInvocationID", _UVEC3, COMPUTE, "globalId", "global_invocation_id",
        "SV_DispatchThreadID"),
    StageValue("gl_LocalInvocationID", _UVEC3, COMPUTE, "localId", "local_invocation_id",
        "SV_GroupThreadID"),
    StageValue("gl_LocalInvocationIndex", UINT, COMPUTE, "localIndex", "local_invocation_index",
        "SV_GroupIndex"),
    StageValue("gl_WorkGroupID", _UVEC3, COMPUTE, "groupId", "workgroup_id", "SV_GroupID",
        is_uniform=True),
)
# fmt: on
