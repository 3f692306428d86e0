/* Expected values are from SciPy 1.18.1 and R 4.6.1, by the calls given beside them. */
#include "host/stats/distributions.h"
#include "host/stats/ranks.h"
#include "tests/compare/made_runs.h"
#include "tests/unit/unit.h"

#define assert_near(got, want) assert_true(fabs((got) - (want)) <= 1e-7 * fabs(want))

static const double tied_a[] = {12, 15, 15, 18, 20, 20, 20, 31};
static const double tied_b[] = {15, 20, 22, 22, 26, 31, 40};

/* scipy.stats: norm.sf, norm.isf, t.sf, t.isf, binom.cdf and binom.sf(14, 100, 0.05). */
TEST(tails_agree_with_scipy)
{
    assert_near(normal_tail(-1), 0.8413447460685429);
    assert_near(normal_tail(6), 9.865876450376946e-10);
    assert_near(normal_critical(0.025), 1.9599639845400545);
    assert_near(student_tail(2, 3), 0.06966298427942152);
    assert_near(student_tail(-1.5, 24), 0.9266721769658997);
    assert_near(student_tail(12, 1), 0.026464676059589878);
    assert_near(student_tail(4.2, 7.3), 0.0018375285008244563);
    assert_near(student_critical(0.025, 24), 2.063898561628026);
    assert_near(student_critical(0.0005, 3), 12.923978636687481);
    assert_near(binomial_at_most(5, 20, 0.5), 0.020694732666015625);
    assert_near(binomial_at_most(0, 6, 0.5), 0.015625);
    assert_near(binomial_at_most(24700, 25000, 0.99), 0.0011016079427414343);
    assert_near(binomial_at_most(4997000, 10000000, 0.5), 0.028910642657921592);
    assert_near(binomial_at_least(15, 100, 0.05), 0.00013585423899229154);
}

/* scipy.stats: rankdata(a), and mannwhitneyu(b, a, method="asymptotic"). */
TEST(ranks_with_ties_agree_with_scipy)
{
    double ranks[8];
    assert_near(rank_values(tied_a, 8, ranks), 30.0);
    assert_memory_equal(ranks, ((double[]){1, 2.5, 2.5, 4, 6, 6, 6, 8}), sizeof ranks);
    struct rank_test test = mann_whitney(tied_a, 8, tied_b, 7);
    assert_near(test.auc, 0.7857142857142857);
    assert_near(test.p, 0.06876443469765355);
}

/* R: qwilcox(0.025, m, n). The last row is past the exact count. */
TEST(critical_ranks_agree_with_r)
{
    static const unsigned rows[][3] = {{3, 3, 0},      {4, 4, 1},     {5, 5, 3},
                                       {4, 9, 5},      {10, 10, 24},  {20, 20, 128},
                                       {60, 60, 1427}, {200, 5, 245}, {100, 100, 4198}};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        assert_int_equal(mann_whitney_critical(rows[i][0], rows[i][1], 0.025), rows[i][2]);
}

static void assert_interval(struct interval got, double estimate, double low, double high)
{
    assert_near(got.estimate, estimate);
    assert_near(got.low, low);
    assert_near(got.high, high);
}

/* R: wilcox.test(b, a, conf.int = TRUE), the second with conf.level = 0.99. */
TEST(shifts_agree_with_r)
{
    assert_interval(shift_interval((double[]){10.1, 10.9, 9.7, 10.4, 12.8}, 5,
                                   (double[]){11.3, 12.05, 10.75, 15.5, 11.9}, 5, 0.95),
                    1.2, -0.9, 5.1);
    double a[12], b[17];
    for (size_t i = 0; i < ARRAY_LEN(a); i++)
        a[i] = sqrt(i + 1);
    for (size_t i = 0; i < ARRAY_LEN(b); i++)
        b[i] = log(i + 3) * 1.5 + 0.01;
    assert_interval(shift_interval(a, 12, b, 17, 0.99), 1.00827436473, 0.14274129406,
                    1.87479210163);
    assert_true(isinf(shift_interval(a, 3, b, 3, 0.95).low));

    /* sort(outer(b, a, "-")) at qwilcox's ranks. R's test, conditioned on the ties, gives 0 to 13.
     */
    assert_interval(shift_interval(tied_a, 8, tied_b, 7, 0.95), 6, 0, 14);
}

/* scipy.stats.quantile_test(arange(1, n + 1), p=p).confidence_interval(0.95) gives the ranks. */
TEST(quantile_ranks_agree_with_scipy)
{
    static double values[25000];
    for (size_t i = 0; i < ARRAY_LEN(values); i++)
        values[i] = i + 1;
    assert_interval(sign_interval(values, 6, 0.95), 3.5, 1, 6);
    assert_interval(sign_interval(values, 20, 0.95), 10.5, 6, 15);
    assert_interval(sign_interval(values, 1000, 0.95), 500.5, 469, 532);
    assert_true(isinf(sign_interval(values, 5, 0.95).high));
    assert_true(isinf(quantile_interval(values, 367, 0.99, 0.95).high));

    /* Dealt round the blocks, so that nothing widens the ranks. */
    for (size_t i = 0; i < ARRAY_LEN(values); i++)
        values[i % 25 * 1000 + i / 25] = i + 1;
    assert_interval(quantile_interval(values, 25000, 0.99, 0.95), 24750.01, 24719, 24781);
}

enum shape { NORMAL, SKEWED, TIED, SHAPES };

/* Rising, so it carries a normal quantile over to the shape's. */
static double shaped(enum shape shape, double normal)
{
    return shape == SKEWED ? exp(1.5 * normal) : shape == TIED ? round(1.5 * normal) : normal;
}

static void draw(double *values, size_t count, enum shape shape, double correlation, double shift)
{
    double last = made_normal();
    for (size_t i = 0; i < count; i++) {
        last = correlation * last + sqrt(1 - correlation * correlation) * made_normal();
        values[i] = shaped(shape, last) + shift;
    }
}

static bool covers(struct interval interval, double truth)
{
    return interval.low <= truth && truth <= interval.high;
}

/* Three standard errors under 95%. Without ties an interval must not be needlessly wide either. */
static void assert_coverage(unsigned covered, unsigned trials, enum shape shape)
{
    assert_in_range(covered, trials * 0.95 - 3 * sqrt(trials * 0.95 * 0.05),
                    shape == TIED ? trials : trials * 0.99);
}

TEST(shift_and_sign_intervals_cover)
{
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        for (size_t count = 4; count <= 100; count *= 5) {
            unsigned shifts = 0, signs = 0, trials = 2000;
            for (unsigned trial = 0; trial < trials; trial++) {
                double a[102], b[100];
                draw(a, count + 2, shape, 0, 0);
                draw(b, count, shape, 0, 2);
                shifts += covers(shift_interval(a, count, b, count, 0.95), 2);
                signs += covers(sign_interval(a, count + 2, 0.95), shaped(shape, 0));
            }
            assert_coverage(shifts, trials, shape);
            assert_coverage(signs, trials, shape);
        }
    }
}

TEST(quantile_intervals_cover_under_autocorrelation)
{
    static double values[10000];
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        unsigned medians = 0, deciles = 0, trials = 400;
        for (unsigned trial = 0; trial < trials; trial++) {
            draw(values, ARRAY_LEN(values), shape, 0.9, 0);
            medians +=
                covers(quantile_interval(values, ARRAY_LEN(values), 0.5, 0.95), shaped(shape, 0));
            deciles += covers(quantile_interval(values, ARRAY_LEN(values), 0.9, 0.95),
                              shaped(shape, normal_critical(0.1)));
        }
        assert_coverage(medians, trials, shape);
        assert_coverage(deciles, trials, shape);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_agree_with_scipy),
        cmocka_unit_test(ranks_with_ties_agree_with_scipy),
        cmocka_unit_test(critical_ranks_agree_with_r),
        cmocka_unit_test(shifts_agree_with_r),
        cmocka_unit_test(quantile_ranks_agree_with_scipy),
        cmocka_unit_test(shift_and_sign_intervals_cover),
        cmocka_unit_test(quantile_intervals_cover_under_autocorrelation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
