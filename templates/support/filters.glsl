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
// In a fractal's loop a variance may overflow, which must not show as NaN.
F edgeGain(F value, F size, F variance) {
    return max(value - value * value, 0.0) / (min(variance, 1e12) + size * size / 9.0 + 1e-30);
}

// The share of a pixel in which a sawtooth from -0.5 to 0.5 is past the edge. `way` is 1 for above
// it and -1 for below. Without a variance, a phase that is exactly on the edge counts as past it.
F sawtoothStep(F edge, F way, F phase, F variance) {
    F perUnit = max(inversesqrt(12.0 * variance + 1e-30), 1.0), tie = step(variance, F(0.0));
    F past = (phase - clamp(edge, -0.500001, 0.500001)) * perUnit + 0.5 + 0.5 * way * tie;
    F rises = clamp(past - perUnit, 0.0, 1.0) + clamp(past, 0.0, 1.0) + clamp(past + perUnit, 0.0, 1.0);
    F falls = clamp((phase - 0.5) * perUnit + 0.5, 0.0, 1.0) + clamp((phase + 0.5) * perUnit + 0.5 + tie, 0.0, 1.0);
    return clamp(0.5 + way * (rises - falls - 0.5), 0.0, 1.0);
}

// The same for abs(phase).
F triangleStep(F edge, F way, F phase, F variance) {
    F perUnit = max(inversesqrt(12.0 * variance + 1e-30), 1.0), tie = 0.5 * way * step(variance, F(0.0));
    F at = abs(phase), reach = clamp(edge, -0.000001, 0.500001);
    F above = 1.0 + clamp((at - reach) * perUnit + 0.5 + tie, 0.0, 1.0)
        - clamp((at + reach) * perUnit + 0.5 + abs(tie), 0.0, 1.0) - clamp((at + reach - 1.0) * perUnit + 0.5 - abs(tie), 0.0, 1.0);
    return clamp(0.5 + way * (above - 0.5), 0.0, 1.0);
}

// The integral of smoothstep(0.0, 1.0, t) from b to a.
F edgeArea(F a, F b) {
    F s = clamp(a, 0.0, 1.0), t = clamp(b, 0.0, 1.0);
    return s * s * s * (1.0 - 0.5 * s) - t * t * t * (1.0 - 0.5 * t) + (max(a, 1.0) - max(b, 1.0));
}

// The mean of smoothstep(0.0, 1.0, middle + rate * phase) over a pixel. The phase runs from -0.5 to
// 0.5. It is `behind` and `ahead` at the pixel's sides, and starts again `jumps` times between them.
F sawtoothEdge(F ahead, F behind, F jumps, F rate, F middle) {
    F a = middle + rate * ahead, b = middle + rate * behind;
    F period = edgeArea(middle + 0.5 * rate, middle - 0.5 * rate);
    return clamp((edgeArea(a, b) + jumps * period) / (a - b + jumps * rate), 0.0, 1.0);
}

// The mean slope of that smoothstep. The jumps have none.
F sawtoothEdgeSlope(F ahead, F behind, F jumps, F rate, F middle) {
    F a = middle + rate * ahead, b = middle + rate * behind;
    F period = smoothstep(0.0, 1.0, middle + 0.5 * rate) - smoothstep(0.0, 1.0, middle - 0.5 * rate);
    return (smoothstep(0.0, 1.0, a) - smoothstep(0.0, 1.0, b) + jumps * period) / (a - b + jumps * rate);
}

// As sawtoothEdge, for smoothstep(0.0, 1.0, middle + rate * abs(phase)).
F triangleEdge(F ahead, F behind, F jumps, F rate, F middle) {
    F a = edgeArea(middle + rate * abs(ahead), middle), b = edgeArea(middle + rate * abs(behind), middle);
    F area = sign(ahead) * a - sign(behind) * b + 2.0 * jumps * edgeArea(middle + 0.5 * rate, middle);
    return clamp(area / (rate * (ahead - behind + jumps)), 0.0, 1.0);
}

// Its slope by the phase.
F triangleEdgeSlope(F ahead, F behind, F jumps, F rate, F middle) {
    F rise = smoothstep(0.0, 1.0, middle + rate * abs(ahead)) - smoothstep(0.0, 1.0, middle + rate * abs(behind));
    return rise / (ahead - behind + jumps);
}

// Its slope by `middle`.
F triangleEdgeShift(F ahead, F behind, F jumps, F rate, F middle) {
    F start = smoothstep(0.0, 1.0, middle);
    F a = smoothstep(0.0, 1.0, middle + rate * abs(ahead)) - start;
    F b = smoothstep(0.0, 1.0, middle + rate * abs(behind)) - start;
    F rise = sign(ahead) * a - sign(behind) * b + 2.0 * jumps * (smoothstep(0.0, 1.0, middle + 0.5 * rate) - start);
    return rise / (rate * (ahead - behind + jumps));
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
