#include "host/compare/options.h"
#include <stdlib.h>
#include <string.h>

static double parse_margin(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 1e6))
        die("--margin takes a percentage, such as 5 or 0.5%%, and not '%s'", text);
    return percent / 100;
}

struct compare_options compare_options_take(struct args *args)
{
    const char *margin = args_value(args, "--margin");
    struct compare_options options = {.margin = margin ? parse_margin(margin) : DEFAULT_MARGIN};

    options.names[A] = args_value(args, "--base");
    options.names[B] = args_value(args, "--new");
    if (options.names[B] && !options.names[A])
        die("--new needs --base, to name the series that it is compared with");
    return options;
}

void study_require_comparison(const struct study *study)
{
    if (study->count)
        return;
    const struct unmatched *first = study->unmatched;
    if (study->unmatched_count)
        die("nothing could be compared; %s: %s%s", first->pool->name, first->why,
            first->gap <= GAP_ONLY_IN_B ? "; --base SERIES --new SERIES pairs them by hand" : "");
    die("this holds %zu series and no variants: give a second file, measure with --variant, or "
        "name two series with --base SERIES --new SERIES",
        study->pools[A].count);
}
