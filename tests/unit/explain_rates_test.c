/* How often the first finding is the planted one, and how often a quiet series gets any. With a
 * number as its argument it takes that many times the seeds, and prints each rate. */
#include "tests/unit/unit.h"

#include "tests/explain/planted.h"
#include <stdlib.h>

static const struct {
    size_t samples, seeds;
} sizes[] = {{30, 64}, {200, 16}, {3000, 4}, {30000, 1}};

static size_t factor = 1;

static double rate_of(const struct scenario *scenario, size_t samples, size_t seeds)
{
    double rate = share_right(scenario, samples, seeds);
    if (factor > 1)
        print_message("%-16s %8zu samples %6zu seeds %6.1f%%\n", scenario->name, samples, seeds,
                      100 * rate);
    return rate;
}

/* Each cause over all its scenarios and sizes; CAUSE_COUNT stands for the quiet ones. */
static void check_cause(enum cause cause, double wanted)
{
    double right = 0, tried = 0;
    for (const struct scenario *one = scenarios; one < scenarios + scenario_count; one++)
        for (size_t i = 0; one->cause == cause && i < ARRAY_LEN(sizes); i++)
            if (sizes[i].samples >= one->fewest) {
                right += rate_of(one, sizes[i].samples, factor * sizes[i].seeds) * sizes[i].seeds;
                tried += sizes[i].seeds;
            }
    if (!(right >= wanted * tried))
        fail_msg("%s: right in %.1f%%", cause < CAUSE_COUNT ? cause_names[cause] : "quiet",
                 100 * right / tried);
}

TEST(quiet_series_seldom_get_a_finding)
{
    check_cause(CAUSE_COUNT, 0.98);
}

TEST(a_planted_cause_comes_first)
{
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (cause != CAUSE_CONTROL)
            check_cause(cause, 0.95);
}

TEST(a_million_samples)
{
    static const char *const chosen[] = {"lognormal",  "coarse",       "SMIs",       "slow start",
                                         "step down",  "round levels", "timer tick", "rare clears",
                                         "clock step", "early return"};
    for (size_t i = 0; i < ARRAY_LEN(chosen); i++)
        if (rate_of(scenario_named(chosen[i]), 1000000, (factor + 3) / 4) < 0.95)
            fail_msg("%s", chosen[i]);
}

int main(int argc, char **argv)
{
    factor = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quiet_series_seldom_get_a_finding),
        cmocka_unit_test(a_planted_cause_comes_first),
        cmocka_unit_test(a_million_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
