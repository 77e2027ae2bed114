#version 450
// Refused by gles300, godot: noperspective
layout(location = 0) in vec4 place;
out Shading { vec2 uv; flat int kind; noperspective float along; } outgoing;
layout(location = 5) out vec2 here;

void main() {
    outgoing.uv = place.zw;
    outgoing.kind = bitCount(gl_VertexID);
    outgoing.along = place.w;
    here = place.xy;
    gl_Position = vec4(place.xyz, 1) * (2 + place.w);
}
