// grids.py fills in the capitals that follow a dollar sign, and describes the method.
using System;
using System.Diagnostics;
using Shadergen;

static class Timing {
    static double Pass(int size, Action<float> fill) {
        var watch = Stopwatch.StartNew();
        int done = 0;
        for (float origin = -7.3f; done < 1 << 18; done += size, origin += 1.37f) fill(origin);
        return watch.Elapsed.TotalSeconds / done;
    }

    static void ByCalls(float[] samples, int side, float origin, float step, uint seed) {
        for (int k = 0, n = 0; n < samples.Length; k++)
            for (int j = 0; j < side; j++)
                for (int i = 0; i < side; i++) {
                    float x = origin + i * step, y = origin + j * step, z = origin + k * step;
                    samples[n++] = Sampled.field($AXES, seed);
                }
    }

    static void Main(string[] given) {
        int side = int.Parse(given[0]);
        float step = 1f / int.Parse(given[1]);
        uint seed = (uint)given.Length;
        var samples = new float[(int)Math.Pow(side, $N)];
        double calls = 1, ours = 1;
        for (int n = 0; n < 15; n++) {
            calls = Math.Min(calls, Pass(samples.Length, origin => ByCalls(samples, side, origin, step, seed)));
            ours = Math.Min(ours, Pass(samples.Length, origin => Sampled.fieldGrid(samples, $COUNTS, $ORIGINS, step, seed)));
        }
        Console.WriteLine("0 {0} {1}", calls, ours);
    }
}
