// What three.js declares for both stages of a ShaderMaterial. Only what a program uses is emitted.

uniform mat4 viewMatrix;
uniform vec3 cameraPosition;
uniform bool isOrthographic;
