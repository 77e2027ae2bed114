"""The words that the twins' languages, and the engines around them, keep for themselves."""

from pathlib import Path

from shadergen.emit.reserved import Vocabulary, product, words
from shadergen.ir.types import NAMED

_SIZES = "8 16 32 64 PTR MAX"
_MACROS = (
    product("M_", "E PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI LN2 LN10 LOG2E LOG10E SQRT2 SQRT1_2")
    | product("FLT_ DBL_", "MAX MIN EPSILON DIG RADIX TRUE_MIN")
    | product(
        " ".join(f"{sign}INT{size}" for sign in ("", "U") for size in _SIZES.split()),
        "_MAX _MIN _WIDTH",
    )
    | product("INT UINT LONG CHAR SIZE RAND WCHAR PATH NAME LINE", "_MAX _MIN _WIDTH")
    | product("FP_", "NAN INFINITE ZERO NORMAL SUBNORMAL")
    | words(
        """NULL NAN SNAN INFINITY HUGE HUGE_VAL HUGE_VALF MAXFLOAT EOF BUFSIZ DOMAIN OVERFLOW
        UNDERFLOW BIG_ENDIAN LITTLE_ENDIAN BYTE_ORDER EXIT_SUCCESS EXIT_FAILURE alloca assert errno
        offsetof stdin stdout stderr linux unix i386 major minor"""
    )
    # Windows
    | words("near far small min max interface pascal IN OUT NEAR FAR TRUE FALSE ERROR RGB MAX_PATH")
    # Unreal
    | words(
        """PI HALF_PI TWO_PI INV_PI DELTA SMALL_NUMBER KINDA_SMALL_NUMBER BIG_NUMBER EULERS_NUMBER
        MAX_FLT TEXT check verify ensure"""
    )
)
CPP = Vocabulary(
    keywords=frozenset(NAMED)
    | _MACROS
    | words(
        """alignas alignof and and_eq asm auto bitand bitor break case catch char char8_t char16_t
        char32_t class compl concept const consteval constexpr constinit const_cast continue
        co_await co_return co_yield decltype default delete do double dynamic_cast else enum
        explicit export extern false for friend goto if inline long mutable namespace new noexcept
        not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
        simd4
        requires return short signed sizeof static static_assert static_cast struct switch template
        this thread_local throw true try typedef typeid typename typeof union unsigned using
        virtual volatile wchar_t while xor xor_eq uint32_t std"""
    ),
    predeclared=words("floatBitsToUint uintBitsToFloat minOf maxOf"),
    wrapper=frozenset(),
    overloads=True,
    shadowing=False,  # Unreal builds with -Wshadow -Werror
)
# A namespace cannot share its name with what C's library declares.
C_GLOBALS = words(
    """main abs acos asin atan atan2 cbrt ceil clock cos cosh div erf exit exp exp2 fabs floor fma
    fmod free gamma hypot index j0 j1 jn labs link log log2 log10 modf nan pause pipe pow rand
    random read remainder remove rename rint round select signal sin sinh sleep sqrt system tan
    tanh time times tm trunc wait write y0 y1 yn"""
)

JS = Vocabulary(
    keywords=frozenset(),
    predeclared=words(
        """arguments await break case catch class const continue debugger default delete do else
        enum eval export extends false finally for function if implements import in instanceof
        interface let new null package private protected public return static super switch then
        this throw true try typeof var void while with yield undefined Infinity NaN Math Number
        Array ArrayLike Float32Array Float64Array Int32Array any bigint boolean never number object
        string symbol unknown Readonly"""
    )
    | words("parameters results asFloat asBits floatBitsToUint uintBitsToFloat Filled"),
    wrapper=frozenset(),
    overloads=False,
)

CSHARP = Vocabulary(
    keywords=words(
        """abstract as base bool break byte case catch char checked class const continue decimal
        default delegate do double else enum event explicit extern false finally fixed float for
        foreach goto if implicit in int interface internal is lock long namespace new null object
        operator out override params private protected public readonly ref return sbyte sealed
        short sizeof stackalloc static string struct switch this throw true try typeof uint ulong
        unchecked unsafe ushort using virtual void volatile while await var record required scoped
        file nameof Equals GetHashCode GetType ToString MemberwiseClone ReferenceEquals Finalize"""
    ),
    predeclared=words(
        "Math System ThreadStatic StructLayout LayoutKind FieldOffset UnityEngine Godot"
    )
    | product("Vec IVec UVec BVec Mat Mat2x Mat3x Mat4x", "2 3 4")
    | words("Word floatBitsToUint uintBitsToFloat"),
    wrapper=frozenset(),
    overloads=True,
    hoists=True,
)

# Its classes, and what every script inherits. scripts/godot_names.py writes the file.
GODOT_NAMES = Path(__file__).with_name("godot_names.txt")
GDSCRIPT = Vocabulary(
    keywords=words(
        """and as assert await break breakpoint class class_name const continue elif else enum
        extends false for func if in is match namespace not null or pass preload return self signal
        static super trait true var void when while yield PI TAU INF NAN bool int float _"""
    )
    # What the engine may call in any script
    | words(
        """free Variant _get _get_property_list _init _iter_get _iter_init _iter_next _notification
        _property_can_revert _property_get_revert _set _static_init _to_string _validate_property"""
    )
    | words(GODOT_NAMES.read_text(encoding="utf-8")),
    predeclared=words("_f32 _log2 _trunc _floatBitsToUint _uintBitsToFloat"),
    left_to_exports=product("abs ceil clamp floor max min round sign snapped wrap", "f i")
    | words(
        """abs acos acosh angle_difference asin asinh atan atan2 atanh bezier_derivative
        bezier_interpolate ceil char clamp convert cos cosh cubic_interpolate db_to_linear
        deg_to_rad ease exp floor fmod fposmod hash inverse_lerp is_equal_approx is_finite is_inf
        is_nan is_same is_zero_approx len lerp lerp_angle lerpf linear_to_db load log max min
        move_toward nearest_po2 ord pingpong posmod pow print prints printt rad_to_deg
        rand_from_seed randf randf_range randfn randi randi_range randomize range remap
        rotate_toward round seed sign sin sinh smoothstep snapped sqrt step_decimals str tan tanh
        typeof weakref wrap Color8 bytes_to_var bytes_to_var_with_objects cubic_interpolate_angle
        cubic_interpolate_angle_in_time cubic_interpolate_in_time dict_to_inst error_string
        get_stack inst_to_dict instance_from_id is_instance_id_valid is_instance_of
        is_instance_valid print_debug print_rich print_stack print_verbose printerr printraw
        push_error push_warning rid_allocate_id rid_from_int64 str_to_var type_convert type_exists
        type_string var_to_bytes var_to_bytes_with_objects var_to_str"""
    ),
    wrapper=frozenset(),
    overloads=False,
    hoists=True,
    guards_functions=True,
)
