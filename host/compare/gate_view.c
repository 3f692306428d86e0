/* The gate's result, as text in 80 columns or as Markdown. */
#include "host/compare/gate.h"
#include "host/compare/wording.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

#define CELLS 5

/* How one format writes each kind of line. A row's first cell is a name. */
struct format {
    void (*paragraph)(const char *text);
    void (*row)(const char *const cells[CELLS], bool heading);
    void (*bullet)(const char *name, const char *text);
};

static void text_paragraph(const char *text)
{
    nf_print_folded(write_stdout, "", "%s", text);
}

static void text_row(const char *const cells[CELLS], bool heading __attribute__((unused)))
{
    bool fits = strlen(cells[0]) <= 25;
    if (!fits)
        text_paragraph(cells[0]);
    nf_print(write_stdout, "%-25s %7s %17s %17s %s\n", fits ? cells[0] : "", cells[1], cells[2],
             cells[3], cells[4]);
}

static void text_bullet(const char *name, const char *text)
{
    nf_print_folded(write_stdout, "- ", "%s: %s", name, text);
}

/* Entities, unlike backslashes, also keep a name from becoming a link or a mention. */
static void markdown_text(const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~#@$!", *text) || (*text == ':' && text[1] != ' '))
            printf("&#%d;", *text);
        else
            putchar(*text < ' ' || *text > '~' ? '?' : *text);
    }
}

static void markdown_paragraph(const char *text)
{
    markdown_text(text);
    putchar('\n');
}

static void markdown_row(const char *const cells[CELLS], bool heading)
{
    for (size_t i = 0; i < CELLS; i++) {
        fputs("| ", stdout);
        markdown_text(cells[i]);
        putchar(' ');
    }
    puts(heading ? "|\n|---|--:|--:|--:|---|" : "|");
}

static void markdown_bullet(const char *name, const char *text)
{
    fputs("- ", stdout);
    markdown_text(name);
    fputs(": ", stdout);
    markdown_paragraph(text);
}

static struct phrase change(double before, double after)
{
    struct phrase made = {"-"};
    if (!isnan(before) || !isnan(after))
        nf_format(made.text, sizeof made.text, "%s to %s", nf_percent(before).text,
                  nf_percent(after).text);
    return made;
}

static void print_item(const struct format *format, const struct gate_item *item)
{
    struct phrase ratio = {"-"}, floor = {"-"}, tail = {"-"};
    if (item->comparison) {
        const struct figures *a = &item->comparison->sides[A].figures;
        const struct figures *b = &item->comparison->sides[B].figures;
        ratio = word_ratio((struct interval){item->comparison->ratio.estimate, NAN, NAN});
        floor = change(a->floor, b->floor);
        tail = change(a->tails[TAIL_P99], b->tails[TAIL_P99]);
    }
    format->row((const char *[]){item->name, ratio.text, floor.text, tail.text,
                                 gate_outcome_names[item->outcome]},
                false);
}

/* False if there are none. */
static bool print_reasons(const struct format *format, const struct gate_box *box)
{
    for (size_t i = 0; i < box->study.unfair.count; i++)
        format->bullet("Unfair", box->study.unfair.items[i]);
    char previous[2000] = "";
    for (const struct gate_item *item = box->items; item < box->items + box->item_count; item++) {
        char text[sizeof previous] = "";
        for (size_t i = 0; i < item->reasons.count; i++)
            nf_append(text, sizeof text, "%s%s", i ? " " : "", item->reasons.items[i]);
        if (!*text)
            continue;
        format->bullet(item->name, strcmp(text, previous) == 0 ? "Likewise." : text);
        memcpy(previous, text, sizeof text);
    }
    return *previous || box->study.unfair.count;
}

static void print_box(const struct format *format, const struct gate_box *box, bool named)
{
    if (named)
        format->bullet(box->name, box->remark ? box->remark : gate_outcome_names[box->outcome]);
    if (!box->remark) {
        format->bullet("A, the baseline", word_runs(box->study.results[A]).text);
        format->bullet("B, the new", word_runs(box->study.results[B]).text);
        putchar('\n');
        format->row((const char *[]){"series", "B/A", "floor", "p99 above median", "result"}, true);
        for (size_t i = 0; i < box->item_count; i++)
            print_item(format, &box->items[i]);
        putchar('\n');
        if (print_reasons(format, box))
            putchar('\n');
    } else {
        putchar('\n');
    }
}

static void print_box_row(const struct format *format, const struct gate_box *box)
{
    size_t counts[3] = {0};
    for (size_t i = 0; i < box->item_count; i++)
        counts[box->items[i].outcome]++;
    format->row((const char *[]){box->name, nf_number(counts[GATE_PASS]).text,
                                 nf_number(counts[GATE_UNDECIDED]).text,
                                 nf_number(counts[GATE_FAIL]).text,
                                 gate_outcome_names[box->outcome]},
                false);
}

void gate_print(const struct gate *gate, bool markdown)
{
    static const struct format formats[] = {{text_paragraph, text_row, text_bullet},
                                            {markdown_paragraph, markdown_row, markdown_bullet}};
    static const char *const conclusions[] = {"nothing is worse than the baseline",
                                              "these runs cannot show whether anything is worse",
                                              "something is missing, has crashed or is worse"};
    const struct format *format = &formats[markdown];
    for (size_t i = 0; i < gate->box_count; i++)
        print_box(format, &gate->boxes[i], gate->box_count > 1);
    if (gate->box_count > 1) {
        format->row((const char *[]){"box", "passed", "undecided", "failed", "result"}, true);
        for (size_t i = 0; i < gate->box_count; i++)
            print_box_row(format, &gate->boxes[i]);
        putchar('\n');
    }
    char closing[128];
    nf_format(closing, sizeof closing, "%s: %s, at a margin of %s.",
              gate_outcome_names[gate->outcome], conclusions[gate->outcome],
              nf_percent(gate->margin).text);
    format->paragraph(closing);
}
