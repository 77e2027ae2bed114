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

// The variance of an edge's value for each unit of the variance of x. `size` is the edge's width.
F edgeGain(F value, F size, F variance) {
    return max(value - value * value, 0.0) / (variance + size * size / 9.0 + 1e-30);
}

// The integral of smoothstep(0.0, 1.0, t).
F edgeIntegral(F t) {
    F inside = clamp(t, 0.0, 1.0);
    return inside * inside * inside * (1.0 - 0.5 * inside) + max(t - 1.0, 0.0);
}

// Whether an edge's integral over so small a part of a period is more than rounding errors.
F integralTrust(F width, F rate) {
    return clamp(8192.0 * width * min(abs(rate), 1.0) - 1.0, 0.0, 1.0);
}

// The mean of smoothstep(0.0, 1.0, middle + rate * phase) over a pixel. The phase runs from -0.5 to
// 0.5 and starts again, and the pixel covers `width` of that. `sharp` is the value at its centre.
F sawtoothEdge(F sharp, F phase, F width, F rate, F middle) {
    F ahead = phase + 0.5 * width, behind = phase - 0.5 * width;
    F over = step(0.5, ahead), under = step(behind, F(-0.5));
    F period = edgeIntegral(middle + 0.5 * rate) - edgeIntegral(middle - 0.5 * rate);
    F part = edgeIntegral(middle + rate * (ahead - over)) - edgeIntegral(middle + rate * (behind + under));
    F mean = (part + (over + under) * period) / (rate * width + 1e-20);
    return mix(sharp, clamp(mean, -0.001, 1.001), integralTrust(width, rate));
}

// The same for abs(phase).
F triangleEdge(F sharp, F phase, F width, F rate, F middle) {
    F ahead = phase + 0.5 * width, behind = phase - 0.5 * width;
    F over = step(0.5, ahead), under = step(behind, F(-0.5));
    ahead -= over;
    behind += under;
    F start = edgeIntegral(middle);
    F period = 2.0 * (edgeIntegral(middle + 0.5 * rate) - start);
    F part = sign(ahead) * (edgeIntegral(middle + rate * abs(ahead)) - start)
        - sign(behind) * (edgeIntegral(middle + rate * abs(behind)) - start);
    F mean = (part + (over + under) * period) / (rate * width + 1e-20);
    return mix(sharp, clamp(mean, -0.001, 1.001), integralTrust(width, rate));
}

// What sawtoothEdge loses where the phase starts again within the pixel.
F acrossJump(F phase, F width, F rate, F middle) {
    F drop = smoothstep(0.0, 1.0, middle + 0.5 * rate) - smoothstep(0.0, 1.0, middle - 0.5 * rate);
    F past = max(phase + 0.5 * width - 0.5, 0.0) + min(phase - 0.5 * width + 0.5, 0.0);
    return drop * integralTrust(width, rate) * past / (width + 1e-20);
}

// What a sawtooth gains where it jumps from 1 to 0 within the pixel.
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

// How much the mean of clamp exceeds clamp(x, low, high), likewise.
F clampGain(F x, F low, F high, F lost) {
    F perReach = 0.61 * inversesqrt(lost + 1e-30);
    F below = clamp(1.0 - abs(x - low) * perReach, 0.0, 1.0);
    F above = clamp(1.0 - abs(x - high) * perReach, 0.0, 1.0);
    return 0.67 * lost * perReach * (below * below - above * above);
}

// The share of that detail in which x is positive.
F positiveShare(F x, F lost) {
    return clamp(0.5 + x * (0.3 * inversesqrt(lost + 1e-30)), 0.0, 1.0);
}
