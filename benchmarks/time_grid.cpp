// grids.py fills in the capitals that follow a dollar sign, and describes the method.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include "FastNoiseLite.h"
#include "generated/cpp/sampled.hpp"
int side, size;
float step;
std::vector<float> samples;
template <typename F> [[gnu::noinline]] double pass(F fill) {
    auto start = std::chrono::steady_clock::now();
    int done = 0;
    for (float origin = -7.3f; done < 1 << 18; done += size, origin += 1.37f) {
        fill(origin);
        asm volatile("" : : "r"(samples.data()) : "memory");
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / done;
}
template <typename F> double byCalls(F sample) {
    return pass([=](float origin) {
        float* next = samples.data();
        const int count = side;
        const float apart = step;
        for (int k = 0; k < ($N == 3 ? count : 1); k++)
            for (int j = 0; j < count; j++)
                for (int i = 0; i < count; i++) *next++ = sample(origin + i * apart, origin + j * apart, origin + k * apart);
    });
}
int main(int seed, char** given) {
    side = std::atoi(given[1]), step = 1.0f / std::atoi(given[2]), size = side * side * ($N == 3 ? side : 1);
    samples.resize(size);
    double theirs = 1, calls = 1, ours = 1;
    for (int n = 0; n < 15; n++) {
        theirs = std::min(theirs, byCalls([=](float x, float y, float z) {
            FastNoiseLite noise(seed);
            noise.SetFrequency(1);
            noise.SetNoiseType(FastNoiseLite::NoiseType_$KIND);
            noise.SetFractalType(FastNoiseLite::FractalType_$FRACTAL);
            noise.SetFractalOctaves(4);
            return noise.GetNoise($AXES);
        }));
        calls = std::min(calls, byCalls([=](float x, float y, float z) { return sampled::field($AXES, seed); }));
        ours = std::min(ours, pass([=](float origin) { sampled::fieldGrid(samples.data(), $COUNTS, $ORIGINS, step, seed); }));
    }
    std::printf("%g %g %g", theirs, calls, ours);
}
