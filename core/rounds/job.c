/* Places the bundle, the heap and the stack, and samples between them. */
#include "core/rounds/job.h"

#include "core/rounds/layout.h"
#include "core/rounds/mode.h"
#include "core/rounds/policy.h"
#include <string.h>

#define PAGE      UINT64_C(4096)
#define HUGE_PAGE BIT64(21)
#define HEAP_STEP BIT64(17)
#define MAX_HEAP  BIT64(39)

static struct nf_job *running; /* for grow_heap, which the bundle calls with no context */

static bool grow_heap(size_t bytes)
{
    struct nf_job *job = running;
    enum nf_pagesize pagesize = job->trial->setup.settings.pagesize;
    if (bytes > MAX_HEAP)
        return nf_fail(&job->why, "the heap cannot hold %zu bytes", bytes);
    uint64_t end =
        align_up(job->round.layout.heap + bytes, pagesize == NF_PAGES_2M ? HUGE_PAGE : HEAP_STEP);
    if (end > job->heap_end && !platform_map(job->heap_end, end - job->heap_end, pagesize,
                                             job->round.layout.pages, &job->why))
        return false;
    job->heap_end = NF_MAX(job->heap_end, end);
    return true;
}

static bool place(struct nf_job *job)
{
    const struct nf_layout *layout = &job->round.layout;
    const struct nf_bundle *bundle = job->trial->bundle;
    uint64_t first = align_down(layout->code, PAGE);
    if (!platform_map(first, align_up(layout->code + bundle->size, PAGE) - first, NF_PAGES_4K,
                      layout->pages, &job->why) ||
        !platform_map(NF_STACK_TOP - NF_STACK_SIZE, NF_STACK_SIZE, NF_PAGES_4K, layout->pages,
                      &job->why) ||
        !grow_heap(1))
        return false;
    job->table = nf_bundle_load(bundle, (void *)layout->code);
    platform_seal(first, align_up(layout->code + bundle->sealed_size, PAGE) - first);
    return true;
}

uint64_t nf_take_sample(struct nf_job *job, uint64_t (*run)(void *state), void *state,
                        uint64_t *row)
{
    const struct nf_settings *settings = &job->trial->setup.settings;
    if (settings->cache == NF_COLD || settings->predictors == NF_COLD) {
        const struct nf_span spans[] = {
            {job->round.layout.code, job->trial->bundle->size},
            {NF_HEAP_BASE, job->heap_end - NF_HEAP_BASE},
            {NF_STACK_TOP - NF_STACK_SIZE, NF_STACK_SIZE},
        };
        nf_chill(settings, spans, ARRAY_LEN(spans));
    }
    if (settings->neighbour == NF_SHARE)
        (void)job->shared_line[0];
    NF_LOWER_STACK(job->stack_padding);
    job->env.timed = true;
    uint64_t checksum = meter_sample(run, state, row);
    job->env.timed = false;
    return checksum;
}

static void start_and_sample(void *arg)
{
    struct nf_job *job = arg;
    job->table->start(&job->env);
    job->trial->mode->sample(job);
}

static bool start_neighbours(struct nf_job *job)
{
    enum nf_neighbour kind = job->trial->setup.settings.neighbour;
    size_t stream_size = kind == NF_STREAM ? nf_stream_size(meter_last_cache_size()) : 0;
    return kind == NF_ALONE ||
           platform_start_neighbours(kind, job->shared_line, stream_size, &job->why);
}

static void run_placed(void *arg)
{
    struct nf_job *job = arg;
    const struct nf_trial *trial = job->trial;
    const struct nf_layout *layout = &job->round.layout;
    /* So that no page is first touched between two samples. */
    for (size_t i = 0; i < job->round.count * trial->width; i += PAGE / sizeof *job->words / 2)
        job->words[i] = 0;
    if (!place(job) || !meter_begin(&trial->setup, &job->why))
        return;
    if (start_neighbours(job)) {
        bool returned = platform_call(start_and_sample, job, layout->stack,
                                      layout->code + trial->bundle->tls_at, &job->fault);
        job->status = returned ? NF_OK : job->fault.status;
    }
    nf_end_round(&trial->setup, &job->round.evidence);
}

static void describe_fault(struct nf_job *job, const struct nf_trial *trial, uint64_t code)
{
    const struct nf_fault *fault = &job->fault;
    uint64_t below_stack = NF_STACK_TOP - NF_STACK_SIZE - fault->address, into;
    const char *function = nf_bundle_symbol(trial->bundle, fault->ip - code, &into);
    struct nf_error heap = job->why;
    char *text = job->why.text;
    size_t size = sizeof job->why.text;

    if (job->env.failure[0]) {
        nf_format(text, size, "%.*s", (int)sizeof job->env.failure, job->env.failure);
    } else {
        nf_format(text, size, "%s%s", below_stack - 1 < BIT64(32) ? "stack overflow: " : "",
                  fault->what);
        if (function)
            nf_append(text, size, " in %s+0x%llx", function, (unsigned long long)into);
        if (fault->ip)
            nf_append(text, size, " at 0x%llx", (unsigned long long)fault->ip);
    }
    if (job->status == NF_TIMEOUT)
        nf_append(text, size, "; if a round needs over %g s, raise timeout",
                  (double)trial->timeout_ms / 1000);
    if (heap.text[0])
        nf_append(text, size, "; an allocation had failed: %.200s", heap.text);
}

void nf_run_job(struct nf_job *job)
{
    const struct nf_trial *trial = job->trial;
    uint64_t code = job->round.layout.code, began = meter_now();
    job->env = (struct nf_round_env){
        .heap = (char *)job->round.layout.heap,
        .grow_heap = grow_heap,
        .param_count = trial->param_count,
        .layout_seed = (code - NF_CODE_BASE) / trial->bundle->alignment,
    };
    memcpy(job->env.params, trial->params, sizeof trial->params);
    job->heap_end = NF_HEAP_BASE;
    job->stack_padding = 0;
    job->status = NF_SKIPPED;
    job->why.text[0] = '\0';
    job->fault = (struct nf_fault){0};
    for (size_t i = 0; i < NF_MAX_COLUMNS; i++)
        job->empty[i] = NAN;
    running = job;

    struct nf_fault lost = {0};
    if (!platform_run_job(trial->setup.settings.cpu, trial->timeout_ms, run_placed, job, &lost)) {
        job->fault = lost;
        job->status = lost.status;
    }
    job->ticks = meter_now() - began;
    if (job->status == NF_CRASHED || job->status == NF_TIMEOUT)
        describe_fault(job, trial, code);
}
