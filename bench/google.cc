// An empty body in Google Benchmark. With --benchmark_repetitions=N it takes N samples of one call.
#include <benchmark/benchmark.h>

static void empty(benchmark::State &state)
{
    for (auto iteration : state)
        benchmark::DoNotOptimize(iteration);
}

BENCHMARK(empty)->Iterations(1);
BENCHMARK_MAIN();
