#include "host/explain/shape.h"

#include "core/summary.h"
#include <math.h>
#include <stdlib.h>

static bool is_monotonic(const struct trace *trace, const struct track *track, struct spans groups)
{
    for (const struct span *group = groups.items; group < groups.items + groups.count; group++) {
        bool rises = false, falls = false;
        for (size_t i = group->first + 1; i < group->first + group->count; i++) {
            double change = track_value(trace, track, i) - track_value(trace, track, i - 1);
            rises |= change > 0;
            falls |= change < 0;
            if (rises && falls)
                return false;
        }
    }
    return true;
}

/* Rising start times vouch for the order. Otherwise, real timings never go one way only. */
bool is_sorted(const struct trace *trace, struct spans groups)
{
    if (trace->has_start || trace->count < 5 * groups.count)
        return false;
    const struct track *wall = trace->wall;
    return is_monotonic(trace, trace->main, groups) ||
           (wall && wall->column->summary.min != wall->column->summary.max &&
            is_monotonic(trace, wall, groups));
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
