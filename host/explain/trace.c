#include "host/explain/trace.h"

#include "core/summary.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FARTHEST 1e12 /* from the centre, in scales: sums of squares must fit a float's range */

static const struct nf_column *sampled_column(const struct nf_series *series)
{
    const struct nf_column *column = nf_main_column(series);
    return column && column->values && series->sample_count > 0 ? column : NULL;
}

static bool start_rises(const struct nf_series *series)
{
    for (size_t i = 1; series->start && i < series->sample_count; i++)
        if (series->start[i] < series->start[i - 1])
            return false;
    return series->start != NULL;
}

static void add_piece(struct trace *trace, const struct nf_run *run, const struct nf_series *series)
{
    double offset = 0;
    trace->has_start &= start_rises(series);
    if (trace->has_start && trace->count > 0)
        offset = trace_start(trace, trace->count - 1) + series->start[series->sample_count - 1] -
                 2 * series->start[0];
    trace->pieces[trace->piece_count++] = (struct piece){run, series, trace->count, offset};
    trace->count += series->sample_count;
}

/* Falls back on the next larger grouping where most groups would be single samples. */
static void keep_if_grouping(struct spans *spans, struct spans larger, size_t samples)
{
    if (spans->count > 0 && samples >= 2 * spans->count)
        return;
    free(spans->items);
    *spans = spans_cut(larger, 1, 1);
}

static void find_groups(struct trace *trace)
{
    size_t round_count = 0;
    for (size_t i = 0; i < trace->piece_count; i++)
        round_count += trace->pieces[i].series->round_count;
    trace->runs.items = xcalloc(trace->piece_count, sizeof(struct span));
    trace->rounds.items = xcalloc(round_count, sizeof(struct span));
    for (const struct piece *piece = trace->pieces; trace->runs.count < trace->piece_count;
         piece++) {
        const struct nf_series *series = piece->series;
        trace->runs.items[trace->runs.count++] = (struct span){piece->first, series->sample_count};
        for (size_t i = 0; i < series->round_count; i++)
            trace->rounds.items[trace->rounds.count++] =
                (struct span){piece->first + series->rounds[i].first, series->rounds[i].count};
    }
    struct span all = {0, trace->count};
    keep_if_grouping(&trace->runs, (struct spans){1, &all}, trace->count);
    keep_if_grouping(&trace->rounds, trace->runs, trace->count);
}

struct trace trace_open(const struct pool *pool)
{
    struct trace trace = {.has_start = true};
    trace.pieces = xcalloc(pool->count, sizeof *trace.pieces);
    const struct nf_column *last = NULL;
    for (size_t i = pool->count; i-- > 0 && !last;)
        last = sampled_column(pool->members[i].series);
    for (size_t i = 0; last && i < pool->count; i++) {
        const struct nf_column *column = sampled_column(pool->members[i].series);
        if (column && strcmp(column->name, last->name) == 0 &&
            strcmp(column->unit, last->unit) == 0)
            add_piece(&trace, pool->members[i].run, pool->members[i].series);
    }
    if (trace.count > 0) {
        find_groups(&trace);
        trace.has_start =
            trace.has_start && trace_start(&trace, trace.count - 1) > trace_start(&trace, 0);
    }
    return trace;
}

void trace_close(struct trace *trace)
{
    free(trace->pieces);
    free(trace->runs.items);
    free(trace->rounds.items);
}

const struct piece *trace_piece(const struct trace *trace, size_t sample)
{
    const struct piece *piece = trace->pieces;
    for (size_t count = trace->piece_count; count > 1; count -= count / 2)
        if (piece[count / 2].first <= sample)
            piece += count / 2;
    return piece;
}

const struct nf_round *trace_round(const struct trace *trace, size_t sample)
{
    const struct piece *piece = trace_piece(trace, sample);
    const struct nf_round *round = piece->series->rounds;
    for (size_t count = piece->series->round_count; count > 1; count -= count / 2)
        if (round[count / 2].first <= sample - piece->first)
            round += count / 2;
    return round;
}

unsigned trace_flags(const struct trace *trace, size_t sample)
{
    const struct piece *piece = trace_piece(trace, sample);
    return piece->series->flags ? piece->series->flags[sample - piece->first] : 0;
}

double trace_start(const struct trace *trace, size_t sample)
{
    const struct piece *piece = trace_piece(trace, sample);
    return piece->series->start[sample - piece->first] + piece->start_offset;
}

struct track trace_track(const struct trace *trace, const char *name)
{
    struct track track = {0};
    for (size_t i = trace->piece_count; i-- > 0;) {
        const struct nf_series *series = trace->pieces[i].series;
        const struct nf_column *column = nf_find_column(series, name);
        if (!column || !column->values ||
            (column->state == NF_COLUMN_SUSPECT && column != nf_main_column(series)))
            return (struct track){0};
        track.column = column;
    }
    size_t count;
    double *values = track_values(trace, &track, &count);
    track.centre = nf_median(values, count);
    /* A rare event's median is 0, and its scale then is its mean. */
    track.scale = track.centre != 0 ? fabs(track.centre) : mean_deviation(values, count);
    if (!(track.scale > 0 && isfinite(track.scale)))
        track.scale = 1;
    free(values);
    return track;
}

double *track_values(const struct trace *trace, const struct track *track, size_t *count)
{
    *count = NF_MIN(trace->count, MANY_VALUES);
    double *out = xcalloc(*count, sizeof *out);
    const struct piece *current = NULL;
    const double *values = NULL;
    for (size_t i = 0; i < *count; i++) {
        size_t sample = pick_index(i, *count, trace->count);
        const struct piece *piece = trace_piece(trace, sample);
        if (!values || piece != current)
            values = nf_find_column(piece->series, track->column->name)->values;
        current = piece;
        out[i] = values[sample - piece->first];
    }
    return out;
}

void track_load(const struct trace *trace, const struct track *track, float *signal)
{
    for (size_t i = 0; i < trace->piece_count; i++) {
        const struct piece *piece = &trace->pieces[i];
        const double *values = nf_find_column(piece->series, track->column->name)->values;
        float *out = signal + piece->first;
        for (size_t j = 0; j < piece->series->sample_count; j++) {
            double distance = (values[j] - track->centre) / track->scale;
            if (!isnan(out[j]))
                out[j] = (float)NF_MAX(NF_MIN(distance, FARTHEST), -FARTHEST);
        }
    }
}

static struct track clock_track(const struct trace *trace, enum nf_role role, enum nf_role other)
{
    for (size_t i = 0; i < 2; i++) {
        const struct nf_column *column = nf_find_role(trace->pieces->series, i ? other : role);
        struct track track = column ? trace_track(trace, column->name) : (struct track){0};
        if (track.centre > 0)
            return track;
    }
    return (struct track){0};
}

struct track wall_track(const struct trace *trace)
{
    return clock_track(trace, NF_ROLE_TSC, NF_ROLE_TIME);
}

struct track busy_track(const struct trace *trace)
{
    return clock_track(trace, NF_ROLE_REF_CYCLES, NF_ROLE_CPU_TIME);
}
