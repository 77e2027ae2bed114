// The names that every source can use without declaring them. Only those it uses are emitted.

struct Inputs {
    vec2 uv; // 0 to 1, from the bottom left
    vec3 position;
    vec3 normal;
    vec3 view;
    float time;
    vec2 fragCoord;
    vec2 resolution;
    uint seconds; // with subsecond, the exact clock
    float subsecond;
    vec3 worldPosition;
    vec3 sun;      // the unit vector towards it
    vec3 sunLight; // linear colour times energy
    bool isAmbient; // whether the picture only lights a scene, blurred
    float lift;      // a material's displacement here
    vec3 baseNormal; // and its normal before that
    vec4 color; // the vertices' colour
    vec2 uv2;
    bool frontFacing;
    vec2 screenUv; // 0 to 1, from the bottom left
    float depth;   // the distance along the camera's axis
};

struct Material {
    vec3 albedo;
    float roughness;
    float metallic;
    vec3 emission;
    float occlusion;
    float alpha;
    float height;
    vec3 normal; // x along u, y along v
};

uniform vec3 iResolution;
uniform float iTime;
uniform float iGlobalTime;
uniform int iFrame;
uniform float iTimeDelta = 0.016666668;
uniform float iFrameRate = 60.0;
uniform float iSampleRate = 44100.0;
uniform vec4 iMouse;
uniform vec4 iDate;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform sampler2D iChannel2;
uniform sampler2D iChannel3;

in vec4 gl_FragCoord;
out vec4 gl_FragColor;
out vec4 gl_FragData[4];
float gl_FragDepth;
const bool gl_FrontFacing = true;

// The least that GLSL ES 3.00 guarantees.
const int gl_MaxVertexAttribs = 16;
const int gl_MaxVertexUniformVectors = 256;
const int gl_MaxVertexOutputVectors = 16;
const int gl_MaxFragmentInputVectors = 15;
const int gl_MaxVertexTextureImageUnits = 16;
const int gl_MaxCombinedTextureImageUnits = 32;
const int gl_MaxTextureImageUnits = 16;
const int gl_MaxFragmentUniformVectors = 224;
const int gl_MaxDrawBuffers = 4;
const int gl_MinProgramTexelOffset = -8;
const int gl_MaxProgramTexelOffset = 7;
