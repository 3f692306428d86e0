/* Workloads whose results show how the sampling loop treats them. */
#include <noisefloor.h>

static uint64_t spin(uint64_t laps)
{
    for (uint64_t i = 0; i < laps; i++)
        nf_keep(i);
    return 1;
}

static uint64_t laps_left, calls;

static uint64_t in_place(void *state)
{
    (void)state;
    uint64_t laps = laps_left;
    laps_left = 0;
    return spin(laps);
}

static void refill(void *state)
{
    (void)state;
    laps_left = 20000;
}

static void *fill(void)
{
    refill(NULL);
    return NULL;
}

static uint64_t fifth_is_short(void *state)
{
    (void)state;
    return ++calls % 5 ? spin(100) : 0;
}

static uint64_t rare_outlier(void *state)
{
    (void)state;
    return spin(++calls == 12345 ? 1000000 : 100 + calls % 16);
}

NF_WORKLOAD(.name = "in-place", .setup = fill, .run = in_place);
NF_WORKLOAD(.name = "restored", .reset = refill, .run = in_place);
NF_WORKLOAD(.name = "fifth", .run = fifth_is_short);
NF_WORKLOAD(.name = "outlier", .run = rare_outlier);
