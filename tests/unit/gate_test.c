/* The gate behind `check`. */
#include "core/fields.h"
#include "host/compare/gate.h"
#include "tests/compare/made_runs.h"
#include "tests/unit/unit.h"

static const struct recipe steady = {NF_BARE_METAL,   .runs = 5,          .per_round = 100,
                                     .noise = 0.0002, .run_noise = 0.001, .pinned = true};

/* Checks the made sides, which that uses up. Some item must give the reason, unless it is NULL. */
static enum gate_outcome check(double margin, const char *reason)
{
    struct gate gate = gate_check(&made[A], &made[B], &(struct compare_options){.margin = margin});
    bool given = !reason;
    for (const struct gate_box *box = gate.boxes; box < gate.boxes + gate.box_count; box++)
        for (size_t i = 0; i < box->item_count && !given; i++)
            given = notes_mention(&box->items[i].reasons, reason);
    enum gate_outcome outcome = gate.outcome;
    gate_free(&gate);
    assert_true(given);
    return outcome;
}

static enum gate_outcome check_against_steady(struct recipe recipe, double margin,
                                              const char *reason)
{
    make_runs(&made[A], steady);
    make_runs(&made[B], recipe);
    return check(margin, reason);
}

TEST(the_same_or_better_passes)
{
    struct recipe better = steady;
    better.level = 90000;
    better.noise = 0;
    assert_int_equal(check_against_steady(steady, 0.01, NULL), GATE_PASS);
    assert_int_equal(check_against_steady(better, 0.01, NULL), GATE_PASS);
}

TEST(a_worse_median_floor_or_tail_fails_beyond_the_margin)
{
    struct recipe slower = steady, noisier = steady, interrupted = steady, rarely = steady;
    slower.level = 104000;
    noisier.noise = 0.002;
    interrupted.interrupt_every = 30;
    rarely.interrupt_every = 300;
    assert_int_equal(check_against_steady(slower, 0.01, "median is worse"), GATE_FAIL);
    assert_int_equal(check_against_steady(noisier, 0.01, "floor is worse"), GATE_FAIL);
    assert_int_equal(check_against_steady(interrupted, 0.01, "(p99) is worse"), GATE_FAIL);
    assert_int_equal(check_against_steady(rarely, 0.01, "(p99.9) is worse"), GATE_FAIL);
    assert_int_equal(check_against_steady(slower, 0.1, NULL), GATE_PASS);
    assert_int_equal(check_against_steady(noisier, 0.1, NULL), GATE_PASS);
    assert_int_equal(check_against_steady(interrupted, 0.6, NULL), GATE_PASS);
}

TEST(one_pinned_boot_shows_that_the_floor_moved)
{
    struct recipe noisier = steady;
    noisier.runs = 1;
    noisier.noise = 0.002;
    assert_int_equal(check_against_steady(noisier, 0.01, "floor is worse"), GATE_FAIL);
}

TEST(too_few_or_too_noisy_runs_cannot_decide)
{
    struct recipe single = {NF_LINUX, .level = 200000};
    assert_int_equal(check_against_steady(single, 0.01, "separate runs"), GATE_UNDECIDED);
    make_runs(&made[A], steady);
    for (int i = 0; i < 5; i++)
        make_runs(&made[B], (struct recipe){.level = 90000 + 5000 * i});
    assert_int_equal(check(0.01, "may be up to"), GATE_UNDECIDED);
}

TEST(a_missing_or_crashed_series_fails_and_a_new_one_does_not)
{
    make_series(make_runs(&made[A], steady), (struct recipe){.name = "gone"});
    make_runs(&made[B], steady);
    assert_int_equal(check(0.01, "missing"), GATE_FAIL);

    struct recipe renamed = steady;
    renamed.name = "other";
    assert_int_equal(check_against_steady(renamed, 0.01, "missing"), GATE_FAIL);

    make_runs(&made[A], steady);
    make_runs(&made[B], steady)->series->status = NF_TIMEOUT;
    assert_int_equal(check(0.01, "timeout"), GATE_FAIL);

    make_runs(&made[A], steady);
    make_series(make_runs(&made[B], steady), (struct recipe){.name = "fresh"});
    assert_int_equal(check(0.01, "is new"), GATE_PASS);

    make_runs(&made[A], steady);
    make_series(make_runs(&made[B], steady), (struct recipe){.name = "fresh"})->status = NF_CRASHED;
    assert_int_equal(check(0.01, "crashed"), GATE_FAIL);
}

static void make_box(int side, const char *id, double level)
{
    struct recipe recipe = steady;
    recipe.runs = 1;
    recipe.level = level;
    for (int i = 0; i < 5; i++)
        nf_run_take(make_runs(&made[side], recipe), "box-id", id);
}

TEST(boxes_are_paired_by_their_ids)
{
    make_box(A, "slow", 200000);
    make_box(A, "fast", 100000);
    make_box(B, "fast", 100000);
    make_box(B, "slow", 200000);
    assert_int_equal(check(0.01, NULL), GATE_PASS);

    make_box(A, "slow", 200000);
    make_box(A, "fast", 100000);
    make_box(B, "fast", 100000);
    assert_int_equal(check(0.01, NULL), GATE_FAIL);
}

/* Forty series in five runs a side; the first of B's is slower by a factor. */
static void make_many(double run_noise, double factor)
{
    for (int side = A; side < SIDES; side++) {
        for (int i = 0; i < 5; i++) {
            struct nf_run *run = results_add_run(&made[side], NF_LINUX);
            for (int series = 0; series < 40; series++)
                make_series(run, (struct recipe){.name = nf_number(series).text,
                                                 .rounds = 1,
                                                 .level = side == B && !series ? 1e5 * factor : 1e5,
                                                 .run_noise = run_noise});
        }
    }
}

TEST(many_series_share_one_chance_of_a_false_failure)
{
    unsigned failures = 0;
    for (int trial = 0; trial < 100; trial++) {
        make_many(0.2, 1);
        failures += check(0.01, NULL) == GATE_FAIL;
    }
    assert_in_range(failures, 0, 10);
    make_many(0.02, 1.5);
    assert_int_equal(check(0.01, "median is worse"), GATE_FAIL);
}

TEST(a_gate_over_many_series_says_how_many_runs_it_needs)
{
    make_many(0, 1.03);
    made[B].runs[0].series->columns[1].summary.median = 130000;
    assert_int_equal(check(0.01, "at least 6 runs a side"), GATE_UNDECIDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(the_same_or_better_passes),
        MADE_TEST(a_worse_median_floor_or_tail_fails_beyond_the_margin),
        MADE_TEST(one_pinned_boot_shows_that_the_floor_moved),
        MADE_TEST(too_few_or_too_noisy_runs_cannot_decide),
        MADE_TEST(a_missing_or_crashed_series_fails_and_a_new_one_does_not),
        MADE_TEST(boxes_are_paired_by_their_ids),
        MADE_TEST(many_series_share_one_chance_of_a_false_failure),
        MADE_TEST(a_gate_over_many_series_says_how_many_runs_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
