// The functions that filtering adds to a shader. A variance is that of a value within one pixel.

// How much is left of some detail: all of it while `excess` is at most 0, and none from 1 on.
F fadeWeight(F excess) {
    F left = clamp(1.0 - excess, 0.0, 1.0);
    return left * left;
}

// The share of a pixel in which x is at least the edge, if x changes steadily across it.
F softStep(F edge, F x, F variance) {
    F share = clamp((x - edge) * inversesqrt(12.0 * variance + 1e-30) + 0.5, 0.0, 1.0);
    return mix(step(edge, x), share, step(1e-30, variance));
}

// The same if x is noise, whose values crowd around their mean.
F noisyStep(F edge, F x, F variance) {
    F t = clamp((x - edge) * inversesqrt(20.0 * variance + 1e-30) + 0.5, 0.0, 1.0);
    return mix(step(edge, x), t * t * (3.0 - 2.0 * t), step(1e-30, variance));
}

// smoothstep, widened by the variance of x. An edge of seven pixels or more stays as it is.
F softEdge(F from, F to, F x, F variance) {
    F squared = (to - from) * (to - from);
    F perUnit = inversesqrt(max(squared, 0.96 * squared + 20.0 * variance) + 1e-30);
    F t = clamp((x - 0.5 * (from + to)) * (2.0 * step(from, to) - 1.0) * perUnit + 0.5, 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

// How much of that edge's width is due to the variance.
F edgeBlur(F from, F to, F variance) {
    F squared = (to - from) * (to - from);
    return 1.0 - squared / (max(squared, 0.96 * squared + 20.0 * variance) + 1e-30);
}

// What a step at `edge` gains where a sawtooth x jumps from 1 to 0 within the pixel.
F acrossJump(F edge, F x, F variance) {
    F perUnit = inversesqrt(12.0 * variance + 1e-30);
    F beyond = x - clamp(edge, 0.0, 1.0);
    F before = clamp((beyond + 1.0) * perUnit + 0.5, 0.0, 1.0) - clamp(x * perUnit + 0.5, 0.0, 1.0);
    F after = clamp((beyond - 1.0) * perUnit + 0.5, 0.0, 1.0) - clamp((x - 1.0) * perUnit + 0.5, 0.0, 1.0);
    return (before + after) * step(1e-30, variance);
}

// What the sawtooth itself gains there.
F jumpBlend(F x, F variance) {
    F perUnit = inversesqrt(min(12.0 * variance, 1.0) + 1e-30);
    return (max(0.5 - x * perUnit, 0.0) - max(0.5 - (1.0 - x) * perUnit, 0.0)) * step(1e-30, variance);
}

// How much the mean of abs exceeds abs(x), if x has lost detail of this variance. That detail
// reaches so many standard deviations to either side.
F foldGain(F x, F lost, F reach) {
    F perDeviation = inversesqrt(lost + 1e-30);
    F inside = clamp(1.0 - abs(x) * (perDeviation / reach), 0.0, 1.0);
    return 0.5 * reach * lost * perDeviation * inside * inside;
}

// The share of that detail in which x is positive.
F positiveShare(F x, F lost) {
    return clamp(0.5 + x * (0.3 * inversesqrt(lost + 1e-30)), 0.0, 1.0);
}
