#include "host/compare/gate.h"
#include "host/compare/options.h"

static enum exit_code run(struct args *args)
{
    static const enum exit_code codes[] = {
        [GATE_PASS] = EXIT_OK, [GATE_UNDECIDED] = EXIT_UNDECIDED, [GATE_FAIL] = EXIT_FAILED};
    bool markdown = args_flag(args, "--markdown");
    unsigned allowed = (args_flag(args, "--allow-checksum") ? OTHER_RESULT : 0) |
                       (args_flag(args, "--allow-unfair") ? OTHER_PLAN | OTHER_PROCESSOR : 0);
    struct request request = request_take(args, SIDES);
    request.options.allowed = allowed;
    struct gate gate = gate_check(&request.sides[A], request.two_sided ? &request.sides[B] : NULL,
                                  request.options);
    if (gate.item_count + gate.left_out.count == 0)
        study_require_comparison(&gate.study);
    gate_print(&gate, markdown);
    return codes[gate.outcome];
}

COMMAND(.name = "check", .usage = "BASELINE NEW [--margin P] [--markdown]",
        .summary = "Fail if a series is worse than its baseline, missing or crashed",
        .options = OPTIONS(
            {"--markdown", NULL, "print Markdown"},
            {"--allow-checksum", NULL, "pass a series that returns another checksum"},
            {"--allow-unfair", NULL, "pass a series whose sides differ in plan or processor"},
            COMPARE_OPTIONS),
        .closing = "Given one log, it checks the later variants against the first. Exit 0 is a "
                   "pass, 1 a failure, and 3 a check that cannot decide.",
        .run = run);
