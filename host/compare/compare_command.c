#include "host/compare/options.h"
#include "host/compare/view.h"

static enum exit_code run(struct args *args)
{
    bool as_json = args_flag(args, "--json");
    struct request request = request_take(args, SIDES);
    struct study study = study_compare(
        &request.sides[A], request.two_sided ? &request.sides[B] : NULL, &request.options);
    if (study.count || study.unmatched_count)
        (as_json ? study_print_json : study_print)(&study);
    study_require_comparison(&study);
    return EXIT_OK;
}

COMMAND(.name = "compare", .usage = "A [B] [--json]",
        .summary = "Compare two files or folders of runs, or one log's variants",
        .options = OPTIONS({"--json", NULL, "print JSON"}, COMPARE_OPTIONS), .run = run);
