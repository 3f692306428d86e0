/* Pairing the boxes of a baseline and a candidate, and summing up. */
#include "host/compare/gate.h"
#include <stdlib.h>
#include <string.h>

static bool same_box(const struct nf_run *a, const struct nf_run *b)
{
    const char *id = run_field(a, "box-id");
    return !strcmp(run_field(b, "box-id"), id) &&
           (*id || (!strcmp(run_field(b, "box-model"), run_field(a, "box-model")) &&
                    !strcmp(run_field(b, "cpu"), run_field(a, "cpu"))));
}

static bool from_one_box(const struct results *results)
{
    for (size_t i = 1; i < results->run_count; i++)
        if (!same_box(&results->runs[0], &results->runs[i]))
            return false;
    return true;
}

static void name_box(struct gate_box *box, const struct nf_run *run)
{
    const char *model = run_field(run, *run_field(run, "box-model") ? "box-model" : "cpu");
    const char *id = run_field(run, "box-id");
    nf_format(box->name, sizeof box->name, "%s%s%s", *model ? model : "unnamed box", *id ? " " : "",
              id);
}

static struct gate_box *box_for(struct gate *gate, const struct nf_run *run, bool only_one)
{
    for (size_t i = 0; i < gate->box_count; i++) {
        const struct results *sides = gate->boxes[i].sides;
        if (only_one || same_box(sides[sides[A].run_count ? A : B].runs, run))
            return &gate->boxes[i];
    }
    gate->boxes = xreallocarray(gate->boxes, gate->box_count + 1, sizeof *gate->boxes);
    struct gate_box *box = memset(&gate->boxes[gate->box_count++], 0, sizeof *box);
    name_box(box, run);
    return box;
}

static void sort_into_boxes(struct gate *gate, struct results *results, int side, bool only_one)
{
    for (size_t i = 0; i < results->run_count; i++) {
        const struct nf_run *run = &results->runs[i];
        *results_add_run(&box_for(gate, run, only_one)->sides[side], run->platform) = *run;
    }
    free(results->runs);
    *results = (struct results){0};
}

static struct gate_item judge_unmatched(const struct unmatched *unmatched)
{
    static const struct {
        enum gate_outcome outcome;
        const char *lead;
    } gaps[] = {
        [GAP_ONLY_IN_A] = {GATE_FAIL, "It is missing"},
        [GAP_ONLY_IN_B] = {GATE_PASS, "It is new, and has no baseline"},
        [GAP_FAILED_IN_A] = {GATE_UNDECIDED, "Its baseline has no result"},
        [GAP_FAILED_IN_B] = {GATE_FAIL, "It has no result"},
        [GAP_SKIPPED_IN_BOTH] = {GATE_PASS, "Neither side measured it"},
        [GAP_NO_COUNTER] = {GATE_UNDECIDED, "It cannot be compared"},
    };
    struct gate_item item = {.name = unmatched->pool->name,
                             .outcome = gaps[unmatched->gap].outcome};
    notes_add(&item.reasons, "%s (%s).", gaps[unmatched->gap].lead, unmatched->why);
    return item;
}

static void judge_box(struct gate_box *box, double margin, size_t among)
{
    const struct study *study = &box->study;
    box->items = xcalloc(study->count + study->unmatched_count + 1, sizeof *box->items);
    for (size_t i = 0; i < study->count; i++)
        box->items[box->item_count++] = gate_judge(&study->comparisons[i], margin, among);
    for (size_t i = 0; i < study->unmatched_count; i++)
        box->items[box->item_count++] = judge_unmatched(&study->unmatched[i]);
    for (size_t i = 0; i < box->item_count; i++)
        box->outcome = NF_MAX(box->outcome, box->items[i].outcome);
}

static void study_box(struct gate_box *box, bool within_one, struct compare_options options)
{
    if (box->sides[A].run_count == 0) {
        box->remark = "The box is new, and has no baseline.";
    } else if (box->sides[B].run_count == 0 && !within_one) {
        box->remark = "The box is missing from the new results.";
        box->outcome = GATE_FAIL;
    } else {
        results_keep_newest_group(&box->sides[A]);
        results_keep_newest_group(&box->sides[B]);
        options.keep_names = true;
        box->study = study_compare(&box->sides[A], within_one ? NULL : &box->sides[B], &options);
        if (box->study.count == 0)
            box->outcome = GATE_UNDECIDED;
    }
}

struct gate gate_check(struct results *baseline, struct results *candidate,
                       const struct compare_options *options)
{
    struct gate gate = {.margin = options->margin};
    bool only_one = from_one_box(baseline) && (!candidate || from_one_box(candidate));
    sort_into_boxes(&gate, baseline, A, only_one);
    if (candidate)
        sort_into_boxes(&gate, candidate, B, only_one);

    size_t among = 0;
    for (size_t i = 0; i < gate.box_count; i++) {
        study_box(&gate.boxes[i], !candidate, *options);
        among += gate.boxes[i].study.count;
    }
    for (size_t i = 0; i < gate.box_count; i++) {
        judge_box(&gate.boxes[i], options->margin, among);
        gate.outcome = NF_MAX(gate.outcome, gate.boxes[i].outcome);
    }
    return gate;
}

void gate_free(struct gate *gate)
{
    for (struct gate_box *box = gate->boxes; box < gate->boxes + gate->box_count; box++) {
        for (size_t i = 0; i < box->item_count; i++)
            notes_release(&box->items[i].reasons);
        free(box->items);
        study_free(&box->study);
        results_free(&box->sides[A]);
        results_free(&box->sides[B]);
    }
    free(gate->boxes);
}
