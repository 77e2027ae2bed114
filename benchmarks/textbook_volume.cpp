// The baseline for cloud-noise-qt: its recipe on the CPU, a voxel at a time, on all cores.
//
//     textbook_volume OUTPUT      with -DSIDE=N; prints the seconds that the loop took

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

struct Point {
    float x, y, z;
};

float chance(int i, int j, int k, uint32_t salt) {
    uint32_t bits = salt ^ (i * 73856093u) ^ (j * 19349663u) ^ (k * 83492791u);
    bits = (bits ^ bits >> 13) * 0x5bd1e995u;
    return float((bits ^ bits >> 15) & 0xffffff) / 16777215.0f;
}

int around(int cell, int cells) { return cell < 0 ? cell + cells : cell < cells ? cell : 0; }

float blend(float from, float to, float t) { return from + (to - from) * t * t * (3 - 2 * t); }

float heights(Point at, int cells) {
    const Point p = {at.x * cells, at.y * cells, at.z * cells};
    const int i = p.x, j = p.y, k = p.z;
    auto row = [&](int y, int z) {
        return blend(chance(i, y, z, 0), chance(around(i + 1, cells), y, z, 0), p.x - i);
    };
    auto layer = [&](int z) { return blend(row(j, z), row(around(j + 1, cells), z), p.y - j); };
    return blend(layer(k), layer(around(k + 1, cells)), p.z - k);
}

float puff(Point at, int cells, uint32_t salt) {
    const Point p = {at.x * cells, at.y * cells, at.z * cells};
    const int x = p.x, y = p.y, z = p.z;
    float nearest = 0.49f;
    for (int c = -1; c < 2; c++)
        for (int b = -1; b < 2; b++)
            for (int a = -1; a < 2; a++) {
                const int i = around(x + a, cells), j = around(y + b, cells), k = around(z + c, cells);
                const float dx = a + chance(i, j, k, salt + 0xa1) - (p.x - x);
                const float dy = b + chance(i, j, k, salt + 0xb2) - (p.y - y);
                const float dz = c + chance(i, j, k, salt + 0xc3) - (p.z - z);
                nearest = std::min(nearest, dx * dx + dy * dy + dz * dz);
            }
    return 1 - std::sqrt(nearest) / 0.7f;
}

float puffs(Point at, int cells, uint32_t salt) {
    return 0.625f * puff(at, cells, salt + 0x10) + 0.25f * puff(at, 2 * cells, salt + 0x20)
        + 0.125f * puff(at, 4 * cells, salt + 0x30);
}

}  // namespace

int main(int, char **arguments) {
    std::vector<float> volume(4L * SIDE * SIDE * SIDE);
    const auto start = std::chrono::steady_clock::now();
#pragma omp parallel for
    for (long n = 0; n < 1L * SIDE * SIDE * SIDE; n++) {
        const Point at = {float(n % SIDE) / SIDE, float(n / SIDE % SIDE) / SIDE, float(n / SIDE / SIDE) / SIDE};
        float sum = 0;
        for (int cells = 4; cells <= 32; cells *= 2) sum += heights(at, cells) * 2 / cells;
        const float fold = std::abs(2 * sum / 0.9375f - 1), floor = puffs(at, 6, 0x100);
        volume[4 * n] = floor + fold * (1 - floor);
        volume[4 * n + 1] = puffs(at, 6, 0x200);
        volume[4 * n + 2] = puffs(at, 10, 0x300);
        volume[4 * n + 3] = puffs(at, 16, 0x400);
    }
    std::printf("%f", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    std::fwrite(volume.data(), sizeof(float), volume.size(), std::fopen(arguments[1], "wb"));
}
