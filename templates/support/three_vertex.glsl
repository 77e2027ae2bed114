// What three.js declares for a ShaderMaterial's vertex shader.

uniform mat4 modelMatrix;
uniform mat4 modelViewMatrix;
uniform mat4 projectionMatrix;
uniform mat3 normalMatrix;

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec2 uv1;
in vec2 uv2;
in vec2 uv3;
in vec3 color;
in vec4 tangent;
in vec4 skinIndex;
in vec4 skinWeight;
in mat4 instanceMatrix;
in vec3 instanceColor;
