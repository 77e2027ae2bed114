// A global that changes starts from a constant whose struct comparison needs temporaries.
struct Key { vec2 cell; float lit; };
vec2 shift = Key(vec2(1.0), 0.0) == Key(vec2(1.0), 5.0) ? vec2(0.0) : vec2(0.25, 0.5);

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    shift += 0.5 * fragCoord / iResolution.xy;
    fragColor = vec4(shift, 0.0, 1.0);
}
