#include "host/explain/shape.h"

#include "core/summary.h"
#include <math.h>
#include <stdlib.h>

static bool is_monotonic(const struct trace *trace, const struct track *track, struct span span)
{
    const struct piece *piece = NULL;
    const double *values = NULL;
    double previous = NAN;
    bool rises = false, falls = false;
    for (size_t i = span.first; i < span.first + span.count && !(rises && falls); i++) {
        if (!values || trace_piece(trace, i) != piece) {
            piece = trace_piece(trace, i);
            values = nf_find_column(piece->series, track->column->name)->values;
        }
        rises |= values[i - piece->first] > previous;
        falls |= values[i - piece->first] < previous;
        previous = values[i - piece->first];
    }
    return !(rises && falls);
}

/* Rising start times vouch for the order. Otherwise, real timings never go one way only. */
bool is_sorted(const struct trace *trace, struct spans groups)
{
    const struct nf_series *series = trace->pieces->series;
    if (trace->has_start || trace->count < 5 * groups.count)
        return false;
    const struct nf_column *columns[] = {nf_main_column(series), wall_track(trace).column};
    for (size_t i = 0; i < ARRAY_LEN(columns) && columns[i]; i++) {
        bool sorted = true;
        for (size_t j = 0; sorted && j < groups.count; j++)
            sorted = is_monotonic(trace, &(struct track){.column = columns[i]}, groups.items[j]);
        if (sorted && (i == 0 || columns[i]->summary.min != columns[i]->summary.max))
            return true;
    }
    return false;
}

double step_of(const struct trace *trace, const struct track *track)
{
    size_t count;
    double *values = track_values(trace, track, &count), inferred = infer_step(values, count);
    double measured = track->column->step;
    free(values);
    /* Far more than the measured step is the distance between exact results. */
    return measured > 0 && inferred > 64 * measured ? measured : fmax(measured, inferred);
}

void describe_shape(const struct trace *trace, const struct track *track, struct explanation *out)
{
    out->counter = track->column->name;
    out->unit = track->column->unit;
    size_t count;
    double *values = track_values(trace, track, &count), ends[] = {0.05, 0.95}, at[2];
    out->modes = find_modes(values, count, step_of(trace, track), MARGIN * track->scale);
    nf_quantiles(values, count, ends, 2, at);
    free(values);
    out->spread = (at[1] - at[0]) / track->scale;
}
