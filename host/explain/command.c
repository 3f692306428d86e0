#include "host/explain/view.h"
#include "host/load/load.h"

static enum exit_code run(struct args *args)
{
    bool as_json = args_flag(args, "--json");
    struct read_options options = read_options_take(args);
    args_finish(args, 1, args->count);
    struct results results = results_load_to_pool(args->words, args->count, &options);

    struct explanations explanations = explain_results(&results);
    (as_json ? explanations_print_json
             : explanations_print)(&explanations, results.runs[results.run_count - 1].platform);

    return EXIT_OK;
}

COMMAND(.name = "explain", .usage = "FILE... [--json]", .summary = "Say why each series varies",
        .options = OPTIONS({"--json", NULL, "print JSON"}, READ_OPTIONS), .run = run);
