#include "host/explain/method/echo.h"
#include "tests/unit/unit.h"

#include <math.h>

TEST(a_period_that_misses_most_beats_is_not_taken_for_a_multiple)
{
    static struct events events;
    size_t found = 0, right = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        uint64_t random = seed;
        double period = 20 + (double)(nf_random(&random) % 4000) / 100;
        events.count = 0;
        for (unsigned beat = 0; beat < 80; beat++)
            if (nf_random(&random) % 10 < 3)
                events.places[events.count++] = (size_t)(beat * period);
        struct echo echo =
            find_echo(&events, &(struct axis){.count = (size_t)(80 * period), .spacing = 1});
        found += echo.p < 1;
        right += echo.p < 1 && fabs(echo.period / period - 1) < 0.02;
    }
    assert_in_range(found, 80, 100);
    assert_in_range(right, found * 95 / 100, found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_that_misses_most_beats_is_not_taken_for_a_multiple)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
