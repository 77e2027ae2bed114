#pragma once

// A distance of laps * period + rest.
struct Drift {
    int laps;
    float rest;
};

// How far something has moved at `speed` by the exact clock of Inputs. Add `rest` to a position in
// noise with that period, and it moves as smoothly after years as at the start.
// Range: rest is within period / 2 + speed + 1 of 0. Exact for 4 billion cells. Cost: 25 operations.
Drift drift(uint seconds, float subsecond, float speed, int period) {
    // A 64-bit product, of the seconds and the speed's fraction in 32 fixed-point bits.
    uint fraction = uint(fract(abs(speed)) * 4294967296.0);
    uvec2 a = uvec2(seconds & 0xffffu, seconds >> 16u);
    uvec2 b = uvec2(fraction & 0xffffu, fraction >> 16u);
    uint middle = a.y * b.x + ((a.x * b.x) >> 16u);
    uint carry = (middle >> 16u) + ((a.x * b.y + (middle & 0xffffu)) >> 16u);
    uint cells = seconds * uint(abs(speed)) + a.y * b.y + carry;
    float part = float(seconds * fraction) / 4294967296.0 + subsecond * abs(speed);

    uint laps = (cells + uint(period) / 2u) / uint(period);
    float rest = float(int(cells - laps * uint(period))) + part;
    // Some compilers make a branch of any ?: that is less plain.
    int forwards = int(laps), backwards = -forwards;
    float restBackwards = -rest;
    return Drift(speed < 0.0 ? backwards : forwards, speed < 0.0 ? restBackwards : rest);
}
