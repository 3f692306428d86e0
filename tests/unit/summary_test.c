/* Quantiles, spreads, histograms, layouts and the white paper's figures. */
#include "core/histogram.h"
#include "core/paoloni.h"
#include "core/settings.h"
#include "core/summary.h"
#include "core/view.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#define MOST 25000
static double values[MOST], sorted[MOST];

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void fill(unsigned kind, size_t count, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++) {
        double random = (double)(nf_random(seed) >> 11);
        const double kinds[] = {7,
                                (double)i,
                                (double)(count - i),
                                26 * fmod(random, 4),
                                random / 1e9 - 4e6,
                                exp(random / 0x1p53 * 60 - 30),
                                i == count / 2 ? 1e15 : 1000 + fmod(random, 50)};
        values[i] = kinds[kind];
    }
}

TEST(quantiles_agree_with_a_sort_and_bins_lose_nothing)
{
    static const double wanted[] = {0, 0.05, 0.5, 0.5001, 0.95, 0.999, 1};
    static const size_t counts[] = {1, 2, 3, 100, 4096, 4097, MOST};
    uint64_t seed = 1;
    for (unsigned kind = 0; kind < 7; kind++) {
        for (const size_t *count = counts; count < counts + ARRAY_LEN(counts); count++) {
            double got[ARRAY_LEN(wanted)];
            fill(kind, *count, &seed);
            memcpy(sorted, values, sizeof values);
            qsort(sorted, *count, sizeof *sorted, ascending);
            nf_quantiles(values, *count, wanted, ARRAY_LEN(wanted), got);
            for (size_t i = 0; i < ARRAY_LEN(wanted); i++) {
                double at = wanted[i] * (double)(*count - 1), below = sorted[(size_t)at];
                assert_true(got[i] ==
                            below + (at - floor(at)) * (sorted[(size_t)ceil(at)] - below));
            }
            struct nf_histogram histogram;
            nf_histogram_build(&histogram, values, *count, 0, 16);
            size_t next = 0;
            for (size_t bin = 0; bin < histogram.bin_count; bin++)
                for (uint64_t left = histogram.counts[bin]; left > 0; left--, next++)
                    assert_true(histogram.edges[bin] <= sorted[next] &&
                                sorted[next] < histogram.edges[bin + 1]);
            assert_int_equal(next, *count);
        }
    }
}

TEST(one_outlier_has_its_own_bin_and_the_bulk_keeps_its_shape)
{
    struct nf_histogram histogram;
    fill(6, MOST, &(uint64_t){2});
    nf_histogram_build(&histogram, values, MOST, 1, 16);
    assert_int_equal(histogram.counts[histogram.bin_count - 1], 1);
    for (size_t bin = 0; bin < histogram.bin_count; bin++)
        assert_true(histogram.counts[bin] < MOST / 5);
}

TEST(bins_are_whole_timer_steps_wide)
{
    struct nf_histogram histogram;
    fill(3, MOST, &(uint64_t){3});
    nf_histogram_build(&histogram, values, MOST, 26, 16);
    assert_int_equal(histogram.bin_count, 4);
    assert_true(histogram.edges[0] == -13 && histogram.edges[4] == 91);
}

TEST(the_floor_is_within_rounds_and_never_under_a_step)
{
    struct nf_round rounds[] = {
        {.count = 101}, {.first = 101, .count = 101}, {.first = 202, .count = 101}};
    struct nf_column column = {.values = values, .step = 1};
    struct nf_series series = {.sample_count = 303,
                               .column_count = 1,
                               .round_count = 3,
                               .columns = &column,
                               .rounds = rounds};
    double scratch[3];
    for (int i = 0; i < 303; i++)
        values[i] = i % 101 - 50 + (i < 101 ? 900 : i < 202 ? 1000 : 1200);
    nf_summarise(&series, scratch);
    assert_float_equal(column.summary.floor, 90.0 / 1000, 1e-6);
    assert_float_equal(column.summary.between, 300.0 / 1000, 1e-6);
    column.step = 200;
    nf_summarise(&series, scratch);
    assert_float_equal(column.summary.floor, 200.0 / 1000, 1e-6);
    memset(values, 0, sizeof values);
    nf_summarise(&series, scratch);
    assert_true(isnan(column.summary.floor) && isnan(column.summary.between));
}

static double variance_with_one_stall(uint64_t usual, uint64_t stall)
{
    struct nf_moments moments = {0};
    for (size_t i = 0; i < 100000; i++)
        nf_moments_add(&moments, usual + (i == 7 ? stall : 0));
    return nf_moments_variance(&moments);
}

/* The ranges and variances are those of a public attempt to reproduce the paper, in which the
 * other samples' own variance adds a little. The ramp is the paper's resolution test. */
TEST(the_white_papers_formulas_give_the_worked_figures)
{
    assert_true(variance_with_one_stall(44, 0) == 0);
    assert_float_equal(variance_with_one_stall(44, 43238), 18694, 1);
    assert_float_equal(variance_with_one_stall(44, 83188), 69198, 4);
    assert_true(variance_with_one_stall(BIT64(40), 43238) == variance_with_one_stall(44, 43238));

    struct nf_column columns[] = {{.name = "min", .values = values},
                                  {.name = "range", .values = sorted},
                                  {.name = "variance", .values = sorted},
                                  {.name = "outliers", .values = sorted}};
    struct nf_series series = {.sample_count = 1000, .column_count = 4, .columns = columns};
    struct nf_paoloni figures;
    for (int j = 0; j < 1000; j++) {
        values[j] = 224 + 2 * j;
        sorted[j] = 2 + j % 2;
    }
    assert_true(nf_paoloni_figures(&series, &figures));
    assert_true(figures.variance_of_minima == 333333 && figures.spurious_minima == 0);
    assert_true(figures.total_variance == 2 && figures.variance_of_variances == 0);
    assert_true(figures.max_deviation == 3 && figures.minimum == 224 && isnan(figures.smis));
    values[500] = 0;
    assert_true(nf_paoloni_figures(&series, &figures) && figures.spurious_minima == 1);
}

TEST(a_control_that_was_lost_spoils_a_run_that_has_only_the_tsc)
{
    struct nf_round round = {.count = 1, .evidence = {.khz = 2000000, .pinned = true}};
    struct nf_column column = {.name = "tsc", .values = values};
    uint8_t flags = 0;
    struct nf_series series = {.sample_count = 1,
                               .column_count = 1,
                               .round_count = 1,
                               .columns = &column,
                               .flags = &flags,
                               .rounds = &round};
    struct nf_run run = {.complete = true, .series = &series, .series_count = 1};
    char verdict[200];
    assert_true(nf_verdict(&run, verdict, sizeof verdict));
    nf_format(round.evidence.spoiled, sizeof round.evidence.spoiled,
              "ssbd did not stay as it was set");
    assert_false(nf_verdict(&run, verdict, sizeof verdict));
    assert_non_null(strstr(verdict, round.evidence.spoiled));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_agree_with_a_sort_and_bins_lose_nothing),
        cmocka_unit_test(one_outlier_has_its_own_bin_and_the_bulk_keeps_its_shape),
        cmocka_unit_test(bins_are_whole_timer_steps_wide),
        cmocka_unit_test(the_floor_is_within_rounds_and_never_under_a_step),
        cmocka_unit_test(the_white_papers_formulas_give_the_worked_figures),
        cmocka_unit_test(a_control_that_was_lost_spoils_a_run_that_has_only_the_tsc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
