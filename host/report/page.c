/* Which sections the page has, and their order. */
#include "core/fields.h"
#include "host/report/parts.h"
#include "host/report/report.h"
#include <stdlib.h>

/* No section starts later. The largest possible one takes under 500 kB. */
#define SECTIONS_END 1450000

extern const char report_style[];

static struct section *add_section(struct page *page, const char *name)
{
    struct section *section = &page->sections[page->section_count];
    *section = (struct section){.number = page->section_count++, .name = name};
    return section;
}

static void add_layer(struct section *section, struct side side, int which, bool labelled,
                      const struct explanations *explanations)
{
    section->layers[section->layer_count++] = (struct layer){
        .side = side,
        .explanation = explanation_of(explanations, side.pool->name),
        .label = !labelled    ? ""
                 : which == A ? "A"
                              : "B",
        .colour = which,
    };
}

static struct side lone_side(const struct pool *pool)
{
    const struct nf_column *column = pool->count ? nf_main_column(pool_series(pool)) : NULL;
    if (!column)
        return (struct side){.pool = pool};
    return (struct side){
        pool, column->name, column->name, figures_of(pool, column->name, column->name), {0}};
}

/* The comparisons come first, in their order, and then each series that is in none. */
static void plan_sections(struct page *page, const struct explanations explanations[SIDES])
{
    const struct study *study = &page->study;
    size_t most = study->pools[A].count + study->pools[B].count + 1;
    page->sections = xcalloc(most, sizeof *page->sections);
    bool *compared[SIDES] = {xcalloc(most, sizeof(bool)), xcalloc(most, sizeof(bool))};
    for (size_t i = 0; i < study->count; i++) {
        const struct comparison *comparison = &study->comparisons[i];
        struct section *section = add_section(page, comparison->name);
        section->comparison = comparison;
        for (int side = A; side < SIDES; side++) {
            int source = NF_MIN(side, page->side_count - 1);
            add_layer(section, comparison->sides[side], side, true, &explanations[source]);
            compared[source][comparison->sides[side].pool - study->pools[source].items] = true;
        }
    }
    for (int side = A; side < SIDES; side++) {
        for (size_t i = 0; i < study->pools[side].count; i++) {
            const struct pool *pool = &study->pools[side].items[i];
            if (!compared[side][i])
                add_layer(add_section(page, pool->name), lone_side(pool), side,
                          page->side_count > 1, &explanations[side]);
        }
        free(compared[side]);
    }
}

static void write_head(const struct page *page)
{
    FILE *out = page->out;
    fputs(PAGE_START "\n<html lang=en><head><meta charset=utf-8>\n"
                     "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
                     "<meta http-equiv=Content-Security-Policy "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          out);
    html_element(out, "title", "noisefloor: %s", page->study.results[A]->runs->file);
    fprintf(out, "\n<style>\n%s</style></head><body>\n", report_style);
    fputs("<header><h1>noisefloor <span>report</span></h1>\n", out);
    for (int side = A; side < page->side_count; side++) {
        fputs("<p class=soft>", out);
        if (page->side_count > 1)
            html_key(out, side, side == A ? "A" : "B");
        html_text(out, "%s", word_runs(page->study.results[side]).text);
        fputs("</p>\n", out);
    }
    fputs("</header><main>\n", out);
}

static void write_field(void *out, const char *key, const char *value)
{
    html_element(out, "dt", "%s", key);
    html_element(out, "dd", "%s", value);
}

static void write_facts(FILE *out, const struct results *results, const char *suffix)
{
    const struct nf_run *run = &results->runs[results->run_count - 1];
    fprintf(out, "<section><h2>The last run%s</h2><dl>", suffix);
    if (run->plan)
        write_field(out, "plan", run->plan);
    nf_run_fields(run, write_field, out);
    fputs("</dl></section>\n", out);
}

void report_write(FILE *out, const struct results *a, const struct results *b,
                  const struct compare_options *options)
{
    struct explanations explanations[SIDES] = {explain_results(a)};
    if (b)
        explanations[B] = explain_results(b);
    struct page page = {out, study_compare(a, b, options), b ? 2 : 1, 0, NULL};

    plan_sections(&page, explanations);

    write_head(&page);
    write_verdict(&page);
    write_overview(&page);
    write_sweeps(&page);
    size_t shown = 0;
    while (shown < page.section_count && !page_past(&page, SECTIONS_END))
        write_section(&page, &page.sections[shown++]);
    if (shown < page.section_count)
        write_left_out(out, page.section_count - shown, "section");
    write_facts(out, a, b ? " of A" : "");
    if (b)
        write_facts(out, b, " of B");
    fputs("</main></body></html>\n", out);

    free(page.sections);

    explanations_free(&explanations[A]);
    explanations_free(&explanations[B]);
}
