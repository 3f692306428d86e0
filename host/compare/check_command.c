#include "host/compare/gate.h"
#include "host/compare/options.h"

static enum exit_code run(struct args *args)
{
    static const enum exit_code codes[] = {
        [GATE_PASS] = EXIT_OK, [GATE_UNDECIDED] = EXIT_UNDECIDED, [GATE_FAIL] = EXIT_FAILED};
    bool markdown = args_flag(args, "--markdown");
    struct compare_options options = compare_options_take(args);
    struct read_options reading = read_options_take(args);
    options.counter = reading.counter;
    args_finish(args, 1, SIDES);

    struct results sides[SIDES];
    for (int i = 0; i < args->count; i++)
        sides[i] = results_load(&args->words[i], 1, &reading);
    struct gate gate = gate_check(&sides[A], args->count > 1 ? &sides[B] : NULL, &options);
    if (gate.box_count == 1 && gate.boxes[0].item_count == 0)
        study_require_comparison(&gate.boxes[0].study);
    gate_print(&gate, markdown);
    enum exit_code code = codes[gate.outcome];
    gate_free(&gate);
    return code;
}

COMMAND(.name = "check", .usage = "BASELINE NEW [--margin P] [--markdown]",
        .summary = "Fail if a series is worse than its baseline, missing or crashed",
        .options = "  --markdown       print Markdown\n" COMPARE_OPTIONS_HELP
                   "Given one log, it checks the later variants against the first.\n"
                   "Exit 0 is a pass, 1 a failure, and 3 a check that cannot decide.\n",
        .run = run);
