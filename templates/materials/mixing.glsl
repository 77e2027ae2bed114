// Blend materials. A source that includes one under a name gets this too.
#pragma once

// What material() starts from. Its normal is a little too long, which tells it from one that is set.
Material blankMaterial() {
    return Material(vec3(1.0), 1.0, 0.0, vec3(0.0), 1.0, 1.0, 0.0, vec3(0.0, 0.0, 1.001));
}

// @internal
float withoutSlopeGrad(float height, out float slope) {
    slope = 0.0;
    return height;
}

// @internal
// @gradient withoutSlopeGrad
float withoutSlope(float height) {
    return height;
}

// A normal that is set becomes a tilt, which adds to the slope of the height. Its z marks it so.
// @internal
Material withNormalAsTilt(Material m) {
    if (m.normal.z != 1.002 && m.normal != vec3(0.0, 0.0, 1.001)) {
        m.normal.xy /= max(m.normal.z, 0.01);
        m.height = withoutSlope(m.height);
    }
    m.normal.z = 1.002;
    return m;
}

// From a at 0 to b at 1. The normal is that of the blended relief, with the step between the two.
Material mix(Material a, Material b, float share) {
    a = withNormalAsTilt(a);
    b = withNormalAsTilt(b);
    a.albedo = mix(a.albedo, b.albedo, share);
    a.roughness = mix(a.roughness, b.roughness, share);
    a.metallic = mix(a.metallic, b.metallic, share);
    a.emission = mix(a.emission, b.emission, share);
    a.occlusion = mix(a.occlusion, b.occlusion, share);
    a.alpha = mix(a.alpha, b.alpha, share);
    a.height = mix(a.height, b.height, share);
    a.normal.xy = mix(a.normal.xy, b.normal.xy, share);
    return a;
}
