#include "host/compare/gate.h"
#include "host/compare/options.h"

static enum exit_code run(struct args *args)
{
    static const enum exit_code codes[] = {
        [GATE_PASS] = EXIT_OK, [GATE_UNDECIDED] = EXIT_UNDECIDED, [GATE_FAIL] = EXIT_FAILED};
    bool markdown = args_flag(args, "--markdown");
    struct compare_options options = compare_options_take(args);
    options.allowed = (args_flag(args, "--allow-checksum") ? OTHER_RESULT : 0) |
                      (args_flag(args, "--allow-unfair") ? OTHER_PLAN | OTHER_PROCESSOR : 0);
    struct read_options reading = read_options_take(args);
    options.counter = reading.counter;
    args_finish(args, 1, SIDES);

    struct results sides[SIDES];
    for (int i = 0; i < args->count; i++)
        sides[i] = results_load_to_pool(&args->words[i], 1, &reading);
    struct gate gate = gate_check(&sides[A], args->count > 1 ? &sides[B] : NULL, options);
    if (gate.item_count + gate.left_out.count == 0)
        study_require_comparison(&gate.study);
    gate_print(&gate, markdown);
    return codes[gate.outcome];
}

COMMAND(.name = "check", .usage = "BASELINE NEW [--margin P] [--markdown]",
        .summary = "Fail if a series is worse than its baseline, missing or crashed",
        .options = "  --markdown       print Markdown\n"
                   "  --allow-checksum pass a series that returns another checksum\n"
                   "  --allow-unfair   pass a series whose sides differ in plan or "
                   "processor\n" COMPARE_OPTIONS_HELP
                   "Given one log, it checks the later variants against the first.\n"
                   "Exit 0 is a pass, 1 a failure, and 3 a check that cannot decide.\n",
        .run = run);
