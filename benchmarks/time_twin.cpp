// twins.py fills in the capitals that follow a dollar sign, and describes the method.
#include <chrono>
#include <cstdio>
#include <random>
#include "FastNoiseLite.h"
#include "generated/cpp/sampled.hpp"
const int COUNT = 1 << 16;
float xs[COUNT], ys[COUNT], zs[COUNT];
volatile float sink;
template <typename F> [[gnu::noinline]] double pass(F sample) {
    auto start = std::chrono::steady_clock::now();
    for (int n = 0; n < COUNT; n++) sink = sample(xs[n], ys[n], zs[n]);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / COUNT;
}
int main(int seed, char**) {
    std::mt19937 random;
    std::uniform_real_distribution<float> place(-100, 100);
    for (int n = 0; n < COUNT; n++) xs[n] = place(random), ys[n] = place(random), zs[n] = place(random);
    double theirs = 1, ours = 1;
    for (int n = 0; n < 15; n++) {
        theirs = std::min(theirs, pass([=](float x, float y, float z) {
            FastNoiseLite noise(seed);
            noise.SetFrequency(1);
            noise.SetNoiseType(FastNoiseLite::NoiseType_$KIND);
            noise.SetFractalType(FastNoiseLite::FractalType_$FRACTAL);
            noise.SetFractalOctaves(4);
            return noise.GetNoise($AXES);
        }));
        ours = std::min(ours, pass([=](float x, float y, float z) { return sampled::sample($AXES, seed); }));
    }
    std::printf("%g %g", theirs, ours);
}
