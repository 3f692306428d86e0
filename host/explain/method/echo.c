#include "host/explain/method/echo.h"

#include "host/explain/method/chance.h"
#include "host/stats/ranks.h"
#include <math.h>

#define NEIGHBOURS   4 /* an echo may come this many events later */
#define LEAST_ECHOES 3
#define LEAST_SHARE  0.25
#define MOST_PARTS   32
#define PART_EVENTS  128
#define PHASE_EVENTS 32
#define PHASE_PARTS  12
#define PHASE_STEPS  200
#define SLACK        (1.0 / 64) /* of the spacing, so that rounding loses no end of a window */
#define CONTRAST     3          /* how much likelier an event is at the period than around it */

struct search {
    const struct axis *axis;
    size_t event_count, distance_count;
    size_t marked; /* places that hold an event, at the most that chance allows */
    double at[MAX_EVENTS];
    double distances[MAX_EVENTS * NEIGHBOURS]; /* ascending */
};

/* Distances after an event, both ends included. */
struct window {
    double low, high;
};

struct tally {
    double places, events;
};

static double position(const struct axis *axis, size_t place)
{
    return axis->position ? axis->position(axis->context, place) : place * axis->spacing;
}

static size_t count_below(const double *sorted, size_t count, double value)
{
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        bool below = sorted[low + half] < value;
        low += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return low;
}

static size_t places_below(const struct axis *axis, double value)
{
    if (!axis->position)
        return (size_t)fmin(fmax(ceil(value / axis->spacing), 0), axis->count);
    size_t low = 0, high = axis->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (position(axis, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void tally_add(struct tally *tally, const struct search *search, double from, double to)
{
    if (to <= from)
        return;
    tally->places += places_below(search->axis, to) - places_below(search->axis, from);
    tally->events += count_below(search->at, search->event_count, to) -
                     count_below(search->at, search->event_count, from);
}

static struct tally tally_around(const struct search *search, struct window window)
{
    double lag = (window.low + window.high) / 2, spacing = search->axis->spacing;
    struct tally around = {0};
    for (const double *at = search->at; at < search->at + search->event_count; at++) {
        /* The place after an event belongs to its burst, and so never holds another. */
        tally_add(&around, search, *at + fmax(lag / 2, 1.5 * spacing),
                  *at + window.low - SLACK * spacing);
        tally_add(&around, search, *at + window.high + SLACK * spacing,
                  *at + 1.5 * lag + SLACK * spacing);
    }
    return around;
}

static struct echo listen(const struct search *search, struct window window)
{
    const struct axis *axis = search->axis;
    double lag = (window.low + window.high) / 2, slack = SLACK * axis->spacing, covered = -INFINITY;
    double asked = 0, echoed = 0, sum = 0;
    struct tally in = {0};
    for (size_t i = 0; i < search->event_count; i++) {
        double at = search->at[i], from = at + window.low - slack, to = at + window.high + slack;
        struct tally before = in;
        tally_add(&in, search, fmax(from, covered), to);
        covered = to;
        asked += in.places > before.places;
        if (in.events > before.events) {
            echoed++;
            sum += search->at[count_below(search->at, search->event_count, from)] - at;
        }
    }
    if (echoed < LEAST_ECHOES || echoed < LEAST_SHARE * asked)
        return (struct echo){.p = 1};
    struct tally around = tally_around(search, window);
    if (in.events * around.places < CONTRAST * around.events * in.places)
        return (struct echo){.p = 1};
    double p = fmax(hypergeometric_at_least(in.events, in.places, search->marked, axis->count),
                    hypergeometric_at_least(in.events, in.places, in.events + around.events,
                                            in.places + around.places));
    /* The level is shared out evenly over the logarithm of the period. */
    double tries = lag / (window.high - window.low + axis->spacing) * log(axis->count);
    return (struct echo){fmin(p * tries, 1), sum / echoed, echoed / asked};
}

/* The window that holds the most distances beyond what the windows beside it hold. */
static struct window fullest_window(const struct search *search, double width, double relative)
{
    const double *distances = search->distances;
    size_t count = search->distance_count;
    double best = -INFINITY, spacing = search->axis->spacing;
    struct window fullest = {0};
    for (size_t i = 0; i < count; i++) {
        if (distances[i] < 1.5 * spacing || (i > 0 && distances[i] == distances[i - 1]))
            continue;
        struct window window = {distances[i], distances[i] * (1 + relative) + width};
        double reach = window.high - window.low + 1.25 * spacing;
        double inside = count_below(distances, count, window.high + SLACK * spacing) - i;
        double wider = count_below(distances, count, window.high + reach) -
                       count_below(distances, count, window.low - reach);
        if (inside - (wider - inside) / 2 > best) {
            best = inside - (wider - inside) / 2;
            fullest = window;
        }
    }
    return fullest;
}

/* Cuts the period after each event into parts, `early` by that much of one, and counts the cuts
 * that are seen and those that are echoed. */
static struct tally echoes_within(const struct search *search, double period, unsigned parts,
                                  double half, double early)
{
    struct tally echoes = {0};
    for (size_t i = 0; i < NF_MIN(search->event_count, PART_EVENTS); i++)
        for (unsigned part = 1; part < parts; part++) {
            struct tally one = {0};
            double at = search->at[i] + period * (part - early) / parts;
            tally_add(&one, search, at - half, at + half);
            echoes.places += one.places > 0;
            echoes.events += one.events > 0;
        }
    return echoes;
}

/* Every multiple of a period echoes too, and where the samples have gaps a multiple can be the best
 * seen. A window that is wide on both sides also keeps the mean distance from leaning to one. */
static struct echo fundamental(const struct search *search, struct echo echo, double width)
{
    double spacing = search->axis->spacing, reach = fmax(width, 1.5 * spacing);
    double half = fmin(reach, echo.period / 4);
    struct echo centred = listen(search, (struct window){echo.period - half, echo.period + half});
    if (centred.share >= echo.share)
        echo = (struct echo){echo.p, centred.period, centred.share};
    double period = echo.period, most = LEAST_ECHOES - 1;
    for (unsigned parts = 2; parts <= MOST_PARTS && period / parts >= 1.9 * spacing; parts++) {
        double part = period / parts, near = fmax((reach + spacing) / 2, part / 12);
        struct tally echoes = echoes_within(search, period, parts, fmin(near, part / 4), 0);
        if (echoes.events <= 1.2 * most || echoes.events < 0.7 * echo.share * echoes.places)
            continue;
        struct tally between = echoes_within(search, period, parts, fmin(near, part / 4), 0.5);
        if (echoes.events * between.places >= CONTRAST * (between.events + 1) * echoes.places) {
            most = echoes.events;
            echo.period = part;
        }
    }
    return echo;
}

struct phase {
    double period, power; /* Rayleigh's Z: at most the number of events */
};

/* The period within `slack` of this one at which the events' phases agree best. */
static struct phase steadiest(const double *at, size_t count, double period, double slack,
                              double *tries)
{
    double low = 1 / (period + slack), high = 1 / (period - slack);
    size_t steps = (size_t)fmin(4 * (at[count - 1] - at[0]) * (high - low), PHASE_STEPS) + 1;
    struct phase best = {period, 0};
    for (size_t step = 0; step <= steps; step++) {
        double frequency = low + (high - low) * step / steps, x = 0, y = 0;
        for (size_t i = 0; i < count; i++) {
            x += cos(2 * M_PI * frequency * (at[i] - at[0]));
            y += sin(2 * M_PI * frequency * (at[i] - at[0]));
        }
        if ((x * x + y * y) / count > best.power)
            best = (struct phase){1 / frequency, (x * x + y * y) / count};
    }
    *tries += steps + 1;
    return best;
}

/* Where most beats are missed, a multiple can echo best by chance; but only the period itself, and
 * its parts, keep the events in phase. */
static double in_phase(const struct search *search, double period)
{
    size_t count = NF_MIN(search->event_count, PHASE_EVENTS);
    double spacing = search->axis->spacing, slack = fmin(spacing, period / 4), tries = 0;
    struct phase whole = steadiest(search->at, count, period, slack, &tries);
    for (unsigned parts = 2;
         whole.power < count / 2.0 && parts <= PHASE_PARTS && period / parts >= 3 * spacing;
         parts++) {
        struct phase part = steadiest(search->at, count, period / parts, slack / parts, &tries);
        if (part.power > 0.7 * count && part.power > log(tries / ALPHA))
            return part.period;
    }
    return period;
}

struct echo find_echo(const struct events *events, const struct axis *axis)
{
    /* An exact count of samples, a clock that falls between them, and a loose rhythm. */
    static const struct {
        double places, relative;
    } widths[] = {{0, 0}, {2, 0}, {0, 0.125}};
    struct echo best = {.p = 1};
    if (events->count <= LEAST_ECHOES)
        return best;
    /* What follows the last of a full list was not looked at. */
    struct axis seen = *axis;
    if (events->count == MAX_EVENTS)
        seen.count = events->places[MAX_EVENTS - 1] + 1;
    struct search search = {.axis = &seen, .event_count = events->count};
    /* Slow samples last longer, so a distance in time can single out the places after a fast one,
     * where any slow sample begins a burst. */
    search.marked = NF_MAX(events->count, axis->position ? events->covered : 0);
    for (size_t i = 0; i < events->count; i++) {
        search.at[i] = position(axis, events->places[i]);
        for (size_t back = 1; back <= NF_MIN(i, NEIGHBOURS); back++)
            search.distances[search.distance_count++] = search.at[i] - search.at[i - back];
    }
    sort_values(search.distances, search.distance_count);
    for (size_t i = 0; i < ARRAY_LEN(widths); i++) {
        struct window window =
            fullest_window(&search, widths[i].places * axis->spacing, widths[i].relative);
        /* A window that widens with the distance is often fullest at a multiple. */
        for (unsigned part = 1; part <= (widths[i].relative > 0 ? NEIGHBOURS : 1); part++) {
            struct window near = {window.low / part, window.high / part};
            struct echo echo = listen(&search, near);
            if (echo.p < fmin(best.p, ALPHA) && near.low >= 1.5 * axis->spacing)
                best = fundamental(&search, echo, near.high - near.low);
        }
    }
    if (best.p < 1)
        best.period = in_phase(&search, best.period);
    return best;
}
