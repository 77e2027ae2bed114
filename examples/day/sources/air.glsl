// For the script, which colours the sun's light as the sky does.
#include <shadergen/sky/air.glsl>
