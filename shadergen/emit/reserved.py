"""The words that each language keeps for itself."""

from collections.abc import Callable
from typing import NamedTuple

from shadergen.ir import builtins
from shadergen.ir.builtins import Language
from shadergen.ir.stage_values import StageValue
from shadergen.ir.types import NAMED


class Vocabulary(NamedTuple):
    keywords: frozenset[str]  # not even a field may have these names
    predeclared: frozenset[str]
    wrapper: frozenset[str]  # the wrapper's own globals
    overloads: bool
    # Whether overloads may differ only in structs that have the same types of fields.
    nominal_structs: bool = True
    # Whether a local may share its name with a global variable that its function does not use.
    shadowing: bool = True
    # Whether a local is known in all of its block, also before it is declared.
    hoists: bool = False
    # Whether no local may share its name with a function, either.
    guards_functions: bool = False
    # Predeclared names that a uniform or an export may take, since hosts reach those as members.
    left_to_exports: frozenset[str] = frozenset()
    # Whether any name in capitals may be a macro of the host's. Only what is public keeps one.
    fears_capitals: bool = False
    # The wrapper's own globals in a program or a kernel.
    stage_wrapper: frozenset[str] = frozenset({"main", "main0", "vs_main", "fs_main", "Params"})
    # What it calls a built-in variable, unless a shader has to declare and name those itself.
    built_in_name: Callable[[StageValue], str] | None = None


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def product(prefixes: str, stems: str) -> frozenset[str]:
    return frozenset(p.strip("-") + stem for p in prefixes.split() for stem in stems.split())


_SHAPES = "1D 2D 3D Cube 2DRect 3DRect 1DArray 2DArray CubeArray Buffer 2DMS 2DMSArray"
_SAMPLER_TYPES = product("sampler isampler usampler image iimage uimage", _SHAPES) | product(
    "sampler image", "1DShadow 2DShadow 2DRectShadow 1DArrayShadow 2DArrayShadow CubeShadow"
)
_DESKTOP_FUNCTIONS = words(
    """fma frexp ldexp bitCount bitfieldExtract bitfieldInsert bitfieldReverse findLSB findMSB
    uaddCarry usubBorrow umulExtended imulExtended packUnorm4x8 packSnorm4x8 unpackUnorm4x8
    unpackSnorm4x8 textureGather textureQueryLod textureQueryLevels dFdxCoarse dFdxFine
    dFdyCoarse dFdyFine fwidthCoarse fwidthFine"""
)

GLSL = Vocabulary(
    keywords=frozenset(NAMED)
    | _SAMPLER_TYPES
    | product("dvec hvec fvec dmat", "2 3 4")
    | product("dmat2x dmat3x dmat4x", "2 3 4")
    | product("texture itexture utexture", _SHAPES)
    | words(
        """active asm atomic_uint attribute break buffer case cast centroid class coherent common
        const continue default discard do double else enum extern external false filter fixed flat
        for goto half highp if in inline inout input interface invariant layout long lowp mediump
        namespace noinline noperspective out output packed partition patch precise precision public
        readonly resource restrict return row_major sample sampler samplerCubeArrayShadow
        samplerExternalOES samplerShadow shared short sizeof smooth static struct subpassInput
        subroutine superp switch template this true typedef uniform union unsigned using varying
        volatile while writeonly defined length VULKAN"""
    ),
    predeclared=builtins.NAMES
    | _DESKTOP_FUNCTIONS
    | product("atomic imageAtomic", "Add Min Max And Or Xor Exchange CompSwap")
    | product("memoryBarrier", "AtomicCounter Buffer Image Shared")
    | words(
        """noise1 noise2 noise3 noise4 barrier memoryBarrier groupMemoryBarrier imageLoad
        imageStore imageSize imageSamples textureSamples textureGatherOffset textureGatherOffsets
        atomicCounter atomicCounterIncrement atomicCounterDecrement packDouble2x32
        unpackDouble2x32 interpolateAtCentroid interpolateAtOffset interpolateAtSample ftransform
        shadow1D shadow2D EmitVertex EndPrimitive min3 max3 mid3 anyInvocation allInvocations
        dFdyUp"""
    ),
    wrapper=words(
        """main fragColor u_output store v_uv v_position v_normal v_view u_linear ubuf buf
        qt_TexCoord0"""
    ),
    built_in_name=lambda value: value.name,
    overloads=True,
)

# With the keywords of HLSL and MSL, since hosts turn SPIR-V into those, and rename only some.
VULKAN = GLSL._replace(
    keywords=GLSL.keywords
    | {
        f"{scalar}{shape}"
        for scalar in "bool int uint dword half float double short ushort char uchar long".split()
        for shape in ("", *"1234", *(f"{r}x{c}" for r in "1234" for c in "1234"))
    }
    | product("Texture RWTexture", "1D 2D 3D Cube 2DArray")
    | words(
        """Buffer SamplerState auto catch cbuffer column_major compile constant constexpr delete
        device export explicit fragment friend groupshared indices kernel line lineadj linear matrix
        metal mutable new nointerpolation not and or xor operator packoffset pass payload point
        primitives private protected register signed snorm string tbuffer technique thread
        threadgroup throw triangle triangleadj try typename unorm vector vertex vertices virtual"""
    ),
    predeclared=GLSL.predeclared
    | words(
        """abort asfloat asint asuint atan2 clip ddx ddy dst exp10 fmax fmin fmod frac isfinite lerp
        lit log10 mad mul noise powr printf rcp rint rsqrt saturate select sincos params"""
    ),
    wrapper=GLSL.wrapper | words("Params main0 frag_main comp_main"),
    built_in_name=lambda value: value.vulkan or value.name,
)

# A function of the user's would be an overload of these, and could make a call ambiguous.
METAL = VULKAN._replace(
    predeclared=VULKAN.predeclared
    | words(
        """absdiff acospi addsat asinpi atanpi clz copysign cospi ctz dfdx dfdy distance_squared
        divide extract_bits fabs fdim fma fmax3 fmedian3 fmin3 fmuladd frexp hadd ilogb insert_bits
        isnormal isordered isunordered ldexp length_squared mad24 madhi madsat max3 median3 min3
        mul24 mulhi nextafter popcount reverse_bits rhadd rotate signbit sinpi subsat tanpi as_type
        discard_fragment fast precise access array depth2d filter address coord level bias
        gradient2d component packed_float2 packed_float3 packed_float4 M_PI_F M_E_F M_SQRT2_F
        M_LN2_F MAXFLOAT INFINITY NAN HUGE_VALF FLT_MAX FLT_MIN FLT_EPSILON"""
    )
)

HLSL = VULKAN._replace(
    nominal_structs=False,
    keywords=VULKAN.keywords
    | product("min16 min10 min12", "float int uint")
    # The rest are macros and types in the headers of Unity and Unreal.
    | {
        f"{scalar}{shape}"
        for scalar in ("real", "fixed", "MaterialFloat")
        for shape in ("", *"234", *(f"{r}x{c}" for r in "234" for c in "234"))
    }
    | product("- INV_", "PI TWO_PI FOUR_PI HALF_PI")
    | product("FLT_ HALF_ REAL_", "MAX MIN EPS EPSILON INF")
    | product("UNITY_ UNITY_INV_", "PI TWO_PI FOUR_PI HALF_PI")
    | product("- SAMPLE_ LOAD_", "TEXTURE2D TEXTURE3D TEXTURECUBE")
    | words(
        """NULL Texture String Matrix Vector PixelShader VertexShader technique10 technique11
        compile_fragment stateblock stateblock_state sampler_state pixelfragment vertexfragment
        RWStructuredBuffer SamplerComparisonState BlendState
        RasterizerState DepthStencilState StructuredBuffer ByteAddressBuffer
        LOG2_E INV_SQRT2 PI_DIV_FOUR INT_MAX UINT_MAX MILLIMETERS_PER_METER SAMPLER CBUFFER_START
        BRANCH FLATTEN LOOP UNROLL ISOLATE POSITIVE_INFINITY NEGATIVE_INFINITY EPSILON
        View ResolvedView Primitive Material"""
    ),
    predeclared=VULKAN.predeclared
    | words(
        """ddx_fine ddy_fine ddx_coarse ddy_coarse countbits firstbithigh firstbitlow reversebits
        f16tof32 f32tof16 tex2D tex3D texCUBE _Time _SinTime _CosTime _ScreenParams Square Pow2 Pow3
        Pow4 Pow5 Luminance Remap SafeNormalize Min3 Max3 Sq Smootherstep MaxHalfFloat"""
    )
    | builtins.spellings(Language.HLSL),
    wrapper=VULKAN.wrapper | words("position fromTop id"),
    built_in_name=None,
)

# What the headers of Unity's URP and of Unreal declare, as far as a source might call something so.
ENGINE_HLSL = HLSL._replace(
    keywords=HLSL.keywords
    | product("GOLDEN_", "ANGLE RATIO")
    | words("DEG2RAD RAD2DEG SQRT2 DirectBDRF kDielectricSpec"),
    predeclared=HLSL.predeclared
    | words(
        """AmbientOcclusionFactor BRDFData CBSDF DecalSurfaceData InputData Light LightData
        LightingData PositionInputs ShadowData ShadowSamplingData SurfaceData VertexNormalInputs
        VertexPositionInputs Attributes Varyings SurfaceDescription SurfaceDescriptionInputs
        VertexDescription Gradient BlendNormal ConstructFloat D_GGX DisneyDiffuse
        DistanceAttenuation F_Schlick FastSign Hash HsvToRgb ImportanceSampleGGX
        InterleavedGradientNoise Inverse IsBitSet Lambert LerpWhiteTo LightingSpecular LinearToSRGB
        RGBToYCoCg RRT Remap01 RgbToHsv SRGBToLinear SampleHemisphere SampleSphere SoftLight
        SphericalToCartesian Swap UnpackNormal YCoCgToRGB linear_to_sRGB PQ Parameters Scene
        DrawRectangleParameters Frame ClampedPow PositiveClampedPow RotateAboutAxis PseudoRandom
        RandFast Dither length2 Fresnel Texture2DSample"""
    ),
    fears_capitals=True,
)

# Qt Quick 3D replaces these words in a material's shader.
QT = VULKAN._replace(
    keywords=VULKAN.keywords
    | product("MODEL VIEW PROJECTION MODELVIEWPROJECTION VIEWPROJECTION NORMAL", "_MATRIX")
    | product("AMBIENT DIRECTIONAL POINT SPOT SPECULAR", "_LIGHT")
    | product("SCREEN SCREEN_MIP DEPTH AO IBL", "_TEXTURE")
    | words(
        """MAIN VARYING POSITION FRAGCOLOR FRAGCOORD POINT_SIZE VERTEX NORMAL UV0 UV1 COLOR TANGENT
        BINORMAL JOINTS WEIGHTS CAMERA_POSITION CAMERA_DIRECTION CAMERA_PROPERTIES FRAMEBUFFER_Y_UP
        NDC_Y_UP NEAR_CLIP_VALUE INPUT INPUT_UV INPUT_SIZE OUTPUT_SIZE TEXTURE_UV FRAME VIEW_INDEX
        LIGHTMAP POST_PROCESS IBL_PROBE INSTANCE_COLOR INSTANCE_DATA INSTANCE_INDEX SHARED_VARS
        INVERSE_PROJECTION_MATRIX BONE_TRANSFORMS MORPH_WEIGHTS"""
    )
)
QML_PROPERTIES = words(
    """id objectName destroy destroyed deleteLater toString property signal readonly required alias
    import as on arguments await break case catch class const continue debugger default delete do
    else enum eval export extends finally function instanceof let new null package super throw try
    typeof undefined var with yield"""
)
# In lower case: those that a drop's own components use, and would hide.
QML_TYPES = words(
    """item window grid shadereffect view3d model texture textureinput custommaterial
    orthographiccamera sceneenvironment frameanimation qtobject qt math screen component example
    parameters"""
)

GODOT = Vocabulary(
    keywords=frozenset(NAMED)
    | _SAMPLER_TYPES
    | product(
        "hint_",
        """range enum normal default_white default_black default_transparent anisotropy
        roughness_r roughness_g roughness_b roughness_a roughness_normal roughness_gray
        screen_texture depth_texture normal_roughness_texture""",
    )
    | product("filter_nearest filter_linear", "_mipmap _mipmap_anisotropic")
    | words(
        """break case const continue default discard do else false flat for global group_uniforms
        highp if in inout instance instance_index lowp mediump out render_mode return shader_type
        smooth source_color color_conversion_disabled stencil_mode struct switch true uniform
        varying while filter_nearest filter_linear repeat_enable repeat_disable samplerExternalOES
        length defined CURRENT_RENDERER RENDERER_COMPATIBILITY RENDERER_MOBILE
        RENDERER_FORWARD_PLUS"""
    ),
    predeclared=builtins.NAMES
    | _DESKTOP_FUNCTIONS
    | words(
        """texture_sdf texture_sdf_normal
        sdf_to_screen_uv screen_uv_to_sdf emit_subparticle PI TAU E TIME UV UV2 COLOR VERTEX
        NORMAL NORMAL_MAP NORMAL_MAP_DEPTH NORMAL_TEXTURE TEXTURE TEXTURE_PIXEL_SIZE FRAGCOORD
        SCREEN_UV SCREEN_PIXEL_SIZE SCREEN_TEXTURE DEPTH_TEXTURE NORMAL_ROUGHNESS_TEXTURE
        POINT_COORD POINT_SIZE AT_LIGHT_PASS REGION_RECT SHADOW_VERTEX SHADOW_MODULATE LIGHT
        LIGHT_VERTEX LIGHT_COLOR LIGHT_POSITION LIGHT_DIRECTION LIGHT_ENERGY LIGHT_IS_DIRECTIONAL
        SPECULAR_SHININESS SPECULAR_SHININESS_TEXTURE MODEL_MATRIX CANVAS_MATRIX SCREEN_MATRIX
        INSTANCE_CUSTOM INSTANCE_ID VERTEX_ID CUSTOM0 CUSTOM1 ALBEDO ALPHA EMISSION ROUGHNESS
        METALLIC SPECULAR VIEW DEPTH POSITION EYEDIR DENSITY OUTPUT_IS_SRGB CLIP_SPACE_FAR EXPOSURE
        IN_SHADOW_PASS SKY_COORDS RADIANCE FOG AT_CUBEMAP_PASS AT_HALF_RES_PASS AT_QUARTER_RES_PASS
        HALF_RES_COLOR QUARTER_RES_COLOR VIEW_MATRIX INV_VIEW_MATRIX PROJECTION_MATRIX
        INV_PROJECTION_MATRIX MODELVIEW_MATRIX VIEWPORT_SIZE TANGENT BINORMAL RIM AO ANISOTROPY
        BACKLIGHT CLEARCOAT IRRADIANCE ATTENUATION FRONT_FACING CUSTOM2 CUSTOM3
        MAIN_CAM_INV_VIEW_MATRIX CAMERA_POSITION_WORLD CAMERA_DIRECTION_WORLD CAMERA_VISIBLE_LAYERS
        NODE_POSITION_WORLD NODE_POSITION_VIEW MODEL_NORMAL_MATRIX MODELVIEW_NORMAL_MATRIX
        BONE_INDICES BONE_WEIGHTS VIEW_INDEX VIEW_MONO_LEFT VIEW_RIGHT EYE_OFFSET Z_CLIP_SCALE
        IS_MULTIVIEW BENT_NORMAL_MAP PREMUL_ALPHA_FACTOR RIM_TINT CLEARCOAT_ROUGHNESS
        ANISOTROPY_FLOW SSS_STRENGTH SSS_TRANSMITTANCE_COLOR SSS_TRANSMITTANCE_DEPTH
        SSS_TRANSMITTANCE_BOOST AO_LIGHT_AFFECT ALPHA_SCISSOR_THRESHOLD ALPHA_HASH_SCALE
        ALPHA_ANTIALIASING_EDGE ALPHA_TEXTURE_COORDINATE SPECULAR_AMOUNT DIFFUSE_LIGHT
        SPECULAR_LIGHT"""
    ),
    wrapper=words(
        """vertex fragment light start process sky fog u_premultiply u_channel isSized sizeOnScreen
        canvasSize pixelCenter channelBits
        stateQuarter localPosition worldNormal worldView shaded colorAt atUv
        atPosition atNormal atView atTime inLinearLight albedoGuess colorInScene atWorld atAxes
        atAmbient atSun atSunLight isSunlit lightColor surfaceAt displacementAt localNormal
        scenePosition localAxes outAlbedo outAlpha outNormal outRoughness outMetallic outEmission
        outAo outHeight u_clock sharedClock ownSeconds clockTexel isPosed posedFlag restNormal
        restAxes stepsOnSurface stepAlong stepAcross stepOutward stepSide atColor atUv2
        atFrontFacing atScreenUv atDepth atCustom atDepthCurve fromCustomData vertexCustom
        forCompatibility colorWanted"""
    ),
    overloads=False,
    shadowing=False,
)
GODOT = GODOT._replace(
    stage_wrapper=words(
        """vertex fragment light u_follows_camera u_channel channelBits u_margin u_reads_custom
        toGodotClip inOpenGl ofCamera openGlProjection byRows toAlbedo shaded inLinearLight
        albedoGuess"""
    )
)

WGSL = Vocabulary(
    keywords=words(
        """alias break case const const_assert continue continuing default diagnostic discard else
        enable false fn for if let loop override requires return struct switch true var while _
        NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await
        become binding_array cast catch class co_await co_return co_yield coherent column_major
        common compile compile_fragment concept const_cast consteval constexpr constinit crate
        debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export
        extends extern external fallthrough filter final finally friend from fxgroup get goto
        groupshared highp impl implements import inline instanceof interface layout lowp macro
        macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept
        noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator
        package packoffset partition pass patch pixelfragment precise precision premerge priv
        protected pub public readonly ref regardless register reinterpret_cast require resource
        restrict self set shared sizeof smooth snorm static static_assert static_cast std
        subroutine super target template this thread_local throw trait try type typedef typeid
        typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl
        where with writeonly yield"""
    ),
    predeclared=builtins.NAMES
    | product("vec2 vec3 vec4", "f h i u")
    | frozenset(f"mat{c}x{r}{suffix}" for c in "234" for r in "234" for suffix in ("", "f", "h"))
    | product(
        "texture", "_1d _2d _3d _cube _2d_array _storage_2d _storage_3d Load Store Dimensions"
    )
    | product("textureSample", "Bias Level Grad")
    | product("dpdx dpdy", "Fine Coarse")
    | product("pack2x16 unpack2x16", "snorm unorm float")
    | words(
        """array atomic bool f16 f32 f64 i16 i32 i64 u16 u32 u64 ptr sampler vec2 vec3 vec4
        function private uniform storage workgroup read write read_write rgba8unorm rgba16float
        rgba32float atan2 bitcast select inverseSqrt faceForward dpdx dpdy fwidthFine textureSample
        params sampler_comparison textureNumLayers textureSampleCompareLevel arrayLength atomicLoad
        atomicStore workgroupUniformLoad"""
    )
    | product("texture_depth texture_storage", "_2d _2d_array _cube")
    | builtins.spellings(Language.WGSL),
    wrapper=words("main vs_main fs_main Params u_output store"),
    overloads=False,
)
