#include "host/compare/options.h"
#include "host/compare/view.h"

static enum exit_code run(struct args *args)
{
    bool as_json = args_flag(args, "--json");
    struct compare_options options = compare_options_take(args);
    struct read_options reading = read_options_take(args);
    options.counter = reading.counter;
    args_finish(args, 1, SIDES);

    struct results sides[SIDES] = {0};
    for (int i = 0; i < args->count; i++)
        sides[i] = results_load_to_pool(&args->words[i], 1, &reading);
    struct study study = study_compare(&sides[A], args->count > 1 ? &sides[B] : NULL, &options);
    if (study.count || study.unmatched_count)
        (as_json ? study_print_json : study_print)(&study);
    study_require_comparison(&study);
    return EXIT_OK;
}

COMMAND(.name = "compare", .usage = "A [B] [--json]",
        .summary = "Compare two files or folders of runs, or one log's variants",
        .options = "  --json           print JSON\n" COMPARE_OPTIONS_HELP, .run = run);
