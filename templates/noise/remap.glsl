#pragma once

// Moves a value from one range to the same place in another, without clamping it.
// Range: that of the target. Cost: one division.
float remap(float value, float fromLow, float fromHigh, float toLow, float toHigh) {
    return mix(toLow, toHigh, (value - fromLow) / (fromHigh - fromLow));
}
