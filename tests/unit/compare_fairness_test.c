/* Units, untrusted counters, unfair comparisons, and what is put down to the OS. */
#include "core/fields.h"
#include "tests/compare/made_runs.h"
#include "tests/unit/unit.h"
#include <string.h>

static const struct recipe metal = {NF_BARE_METAL, .runs = 5, .per_round = 50, .pinned = true};
static const struct recipe hosted = {NF_LINUX, .runs = 5, .per_round = 50, .level = 103000,
                                     .interrupt_every = 40};

static void make_both(struct recipe b)
{
    make_runs(&made[A], metal);
    make_runs(&made[B], b);
}

TEST(the_os_adds_to_the_median_in_cycles_and_to_the_tail_in_ticks)
{
    static const char sentence[] =
        "Linux adds 3.00% to the median, takes p99.9 from 0% to 50.0% above the median, and "
        "disturbs 2.50% of samples, against 0% on bare metal.";
    make_both(hosted);
    assert_string_equal(made_compare()->os_cost, sentence);
    assert_int_equal(made_study.unfair.count, 0);

    struct results swapped = made[A];
    made[A] = made[B];
    made[B] = swapped;
    assert_string_equal(made_compare()->os_cost, sentence);
}

TEST(without_cycles_another_clock_is_not_blamed_on_the_os)
{
    struct recipe turbo = hosted;
    turbo.no_cycles = true;
    turbo.mhz = 3900;
    make_both(turbo);
    const struct comparison *found = made_compare();
    assert_string_equal(found->sides[A].column, "tsc");
    assert_non_null(strstr(found->os_cost, "Nothing is attributed"));
    assert_non_null(strstr(found->os_cost, "freq=3900MHz"));
    assert_true(notes_mention(&made_study.unfair, "only A has cycles"));

    made_clear(NULL);
    turbo.mhz = 2010;
    make_both(turbo);
    assert_non_null(strstr(made_compare()->os_cost, "Linux adds"));
}

TEST(what_is_unfair_is_named)
{
    static const char *const rows[][2] = {{"microcode", "Other microcode"},
                                          {"code-hash", "Other code"},
                                          {"cpu", "Other CPU"},
                                          {"tsc-hz", "Other unit"}};
    struct recipe no_cycles = hosted;
    no_cycles.no_cycles = true;
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        made_clear(NULL);
        make_both(no_cycles);
        nf_run_take(&made[A].runs[4], rows[i][0], "2000");
        nf_run_take(&made[B].runs[4], rows[i][0], "3000");
        const struct comparison *found = made_compare();
        assert_true(notes_mention(&made_study.unfair, rows[i][1]));
        assert_int_equal(strstr(found->os_cost, "Nothing is attributed") != NULL, i > 0);
    }
}

TEST(a_page_size_counts_as_it_read_back)
{
    make_both(hosted);
    nf_series_take(made[A].runs[4].series, "pagesize", "2M");
    nf_series_take(made[B].runs[4].series, "pagesize", "2M");
    nf_series_take(made[B].runs[4].series, "got-pagesize", "4K");
    made_compare();
    assert_true(notes_mention(&made_study.unfair, "Other page size: 2M in A, 4K in B"));
}

TEST(another_batch_gets_no_verdict)
{
    make_both(hosted);
    nf_series_take(made[A].runs[4].series, "batch", "1");
    nf_series_take(made[B].runs[4].series, "batch", "10");
    assert_int_equal(made_compare()->verdict, UNDECIDED);
}

static void assert_cycles_passed_over(const char *why)
{
    const struct comparison *found = made_compare();
    assert_string_equal(found->sides[B].column, "tsc");
    assert_true(notes_mention(&found->notes, why));
}

TEST(doubtful_cycles_give_way_to_the_tsc)
{
    make_both(hosted);
    struct nf_series *series = made[B].runs[2].series;
    struct nf_column *cycles = &series->columns[1];
    nf_format(cycles->note, sizeof cycles->note, "reads high");
    for (cycles->state = NF_COLUMN_SUSPECT; cycles->state != NF_COLUMN_OK; cycles->state--)
        assert_cycles_passed_over("reads high");

    for (size_t i = 0; i < 5; i++)
        nf_format(series->rounds[i].evidence.spoiled, 20, "reprogrammed");
    assert_cycles_passed_over("reprogrammed");
    cycles->summary.min = cycles->summary.max = 0;
    assert_cycles_passed_over("dead");
}

TEST(a_dead_column_alone_gets_no_ratio)
{
    make_list(&made[A], "cycles", "", (double[]){0, 0, 0, 0, 0}, 5);
    make_list(&made[B], "cycles", "", (double[]){5, 6, 7, 8, 9}, 5);
    assert_int_equal(made_compare()->verdict, UNDECIDED);
    assert_true(notes_mention(&made_compare()->notes, "dead"));
}

TEST(units_are_never_compared_across)
{
    static const struct {
        const char *a, *a_unit, *b, *b_unit;
        bool comparable;
    } rows[] = {
        {"tsc", "ticks", "cycles", "cycles", false},
        {"ticks", "", "cycles", "", false},
        {"tsc", "instructions", "tsc", "ticks", false},
        {"time", "ns", "time", "", false},
        {"time_ms", "", "time_us", "", false},
        {"loads", "events", "stores", "events", false},
        {"ticks", "", "tsc", "ticks", true},
        {"old", "ns", "time", "ns", true},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        made_clear(NULL);
        make_list(&made[A], rows[i].a, rows[i].a_unit, (double[]){1, 2}, 2);
        make_list(&made[B], rows[i].b, rows[i].b_unit, (double[]){1, 2}, 2);
        assert_int_equal(made_compare() != NULL, rows[i].comparable);
        assert_int_equal(made_study.unmatched_count, !rows[i].comparable);
    }
}

TEST(a_series_on_one_side_only_is_unmatched)
{
    make_both(hosted);
    make_series(made[A].runs, (struct recipe){.name = "gone"});
    make_series(made[B].runs, (struct recipe){.name = "fresh"});
    assert_string_equal(made_compare()->name, "sum");
    assert_int_equal(made_study.unmatched_count, 2);
    assert_string_equal(made_study.unmatched[0].pool->name, "gone");
    assert_string_equal(made_study.unmatched[1].why, "only in B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(the_os_adds_to_the_median_in_cycles_and_to_the_tail_in_ticks),
        MADE_TEST(without_cycles_another_clock_is_not_blamed_on_the_os),
        MADE_TEST(what_is_unfair_is_named),
        MADE_TEST(a_page_size_counts_as_it_read_back),
        MADE_TEST(another_batch_gets_no_verdict),
        MADE_TEST(doubtful_cycles_give_way_to_the_tsc),
        MADE_TEST(a_dead_column_alone_gets_no_ratio),
        MADE_TEST(units_are_never_compared_across),
        MADE_TEST(a_series_on_one_side_only_is_unmatched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
