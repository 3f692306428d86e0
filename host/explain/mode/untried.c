/* Controls that this machine could not try. */
#include "host/explain/mode/run_modes.h"

#include "core/plan/values.h"
#include <stdlib.h>
#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789=,._+-/"

/* What a process can set for itself, as a sweep that begins without it. */
static const struct {
    const char *word, *sweep;
} on_linux[] = {
    {"ssbd=on", "ssbd=off,on"},
    {"cache=cold", "cache=warm,cold"},
    {"neighbour=spin", "neighbour=none,spin"},
    {"neighbour=stream", "neighbour=none,stream"},
    {"neighbour=sibling", "neighbour=none,sibling"},
};

static struct nf_plan *plan_of(const struct nf_run *run)
{
    struct nf_plan *plan = xcalloc(1, sizeof *plan);
    struct nf_error error;
    if (run->plan && !nf_plan_add(plan, run->plan, strlen(run->plan), "the log", &error))
        notice("%s", error.text);
    return plan;
}

/* Names come from the log, and must stay text when the command is pasted into a shell. */
static void append_word(char *command, size_t size, const char *key, const char *value)
{
    char *word = xasprintf("%s=%s", key, value);
    bool plain = word[0] != '-' && word[strspn(word, PLAIN)] == '\0';
    nf_append(command, size, plain ? " " : " '");
    for (const char *at = word; *at; at++)
        if (*at == '\'')
            nf_append(command, size, "'\\''");
        else
            nf_append(command, size, "%c", *at < ' ' ? '?' : *at);
    nf_append(command, size, plain ? "" : "'");
    free(word);
}

/* The workload with its parameters and its batch. */
static void append_subject(char *command, size_t size, const struct piece *piece)
{
    const struct nf_facts *facts = &piece->series->facts;
    struct nf_plan *plan = plan_of(piece->run);
    append_word(command, size, "workloads", nf_fact(facts, "workload"));
    for (size_t i = 0; i < plan->count; i++) {
        const char *key = nf_plan_key(plan, i), *value = nf_fact(facts, key);
        if (value[0] && (!nf_rule_named(key) || strcmp(key, "batch") == 0))
            append_word(command, size, key, value);
    }
    free(plan);
}

void note_untried(const struct trace *baseline, const char *word, const char *why,
                  struct explanation *out)
{
    char command[512] = "";
    for (size_t i = 0; baseline->pieces->run->platform != NF_LINUX && i < ARRAY_LEN(on_linux); i++)
        if (strcmp(word, on_linux[i].word) == 0) {
            append_subject(command, sizeof command, baseline->pieces);
            nf_append(command, sizeof command, " %s", on_linux[i].sweep);
        }
    if (command[0] && strlen(command) + 1 < sizeof command)
        note_add(out,
                 "%s could not be tried (%.200s). Linux on this box may be able to%s; add your "
                 "sources, if the workload is your own:\nnoisefloor linux%s",
                 word, why, strcmp(word, "ssbd=on") == 0 ? ", as it loads newer microcode" : "",
                 command);
    else
        note_add(out, "%s could not be tried (%.200s).", word, why);
}
