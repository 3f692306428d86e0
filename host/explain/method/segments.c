/* Binary segmentation of block medians by ranks. A stretch is cut in two, or else in three around
 * an episode; the cuts are then moved to the very sample. */
#include "host/explain/method/segments.h"

#include "core/summary.h"
#include "host/explain/method/chance.h"
#include "host/stats/distributions.h"
#include "host/stats/ranks.h"
#include <math.h>

#define BLOCKS           256
#define SHORTEST         3 /* blocks in a segment */
#define MOST_CORRELATION 0.9

struct timeline {
    size_t count;
    size_t first[BLOCKS + 1]; /* sample */
    double levels[BLOCKS];
    bool starts_segment[BLOCKS + 1];
    double margin;
    double wander; /* the long-run standard deviation of a block; 0 if blocks are independent */
};

/* A mean of the smaller nine tenths, so that the steps themselves do not count. */
static double typical_difference(const struct timeline *line, size_t lag)
{
    double differences[BLOCKS] = {0}, sum = 0;
    size_t count = line->count - lag, kept = count * 9 / 10;
    for (size_t i = 0; i < count; i++)
        differences[i] = line->levels[i + lag] - line->levels[i];
    double drift = nf_median(differences, count);
    for (size_t i = 0; i < count; i++)
        differences[i] = fabs(differences[i] - drift);
    sort_values(differences, count);
    for (size_t i = 0; i < kept; i++)
        sum += differences[i];
    return sum / kept / 0.657; /* what that mean is for a unit normal */
}

/* Noise that remembers its last value wanders without changing its level. For such noise the
 * variance of differences at lag 2 is 1 + correlation times that at lag 1. */
static double find_wander(const struct timeline *line)
{
    if (line->count < 50)
        return 0;
    double near = typical_difference(line, 1), far = typical_difference(line, 2);
    double correlation = near > 0 ? fmin(far * far / (near * near) - 1, MOST_CORRELATION) : 0;
    if (correlation < 3 / sqrt(line->count))
        return 0;
    return near * sqrt((1 + correlation) / 2) / (1 - correlation);
}

/* Whether blocks `inner` differ from the rest of `outer`, as the best of so many tries. */
static bool differs(const struct timeline *line, struct span outer, struct span inner, double tries)
{
    double rest[BLOCKS];
    const double *inside = line->levels + inner.first;
    size_t rest_count = 0;
    for (size_t i = outer.first; i < outer.first + outer.count; i++)
        if (i - inner.first >= inner.count)
            rest[rest_count++] = line->levels[i];
    double shift = nf_median(inside, inner.count) - nf_median(rest, rest_count);
    double p = shift > 0 ? larger_p(inside, inner.count, rest, rest_count, line->margin)
                         : larger_p(rest, rest_count, inside, inner.count, line->margin);
    if (line->wander > 0)
        p = fmax(p, normal_tail(fabs(shift) / line->wander /
                                sqrt(1.0 / inner.count + 1.0 / rest_count)));
    return fabs(shift) >= line->margin && p * tries < ALPHA;
}

/* The stretch whose ranks stray most from the rest; it starts the span unless `anywhere`. */
static struct span oddest_stretch(const struct timeline *line, struct span span, bool anywhere)
{
    double ranks[BLOCKS], best = -1;
    struct span oddest = {span.first, SHORTEST};
    rank_values(line->levels + span.first, span.count, ranks);
    for (size_t from = 0; from < (anywhere ? span.count : 1); from = NF_MAX(from + 1, SHORTEST)) {
        double sum = 0;
        for (size_t length = 1; from + length + SHORTEST <= span.count; length++) {
            sum += ranks[from + length - 1] - (span.count + 1) / 2.0;
            double score = sum * sum / length / (span.count - length);
            if (length >= SHORTEST && score > best) {
                best = score;
                oddest = (struct span){span.first + from, length};
            }
        }
    }
    return oddest;
}

static bool cut(struct timeline *line, struct span span)
{
    if (span.count < 2 * SHORTEST)
        return false;
    struct span odd = oddest_stretch(line, span, false);
    if (!differs(line, span, odd, 2.0 * span.count)) {
        odd = oddest_stretch(line, span, true);
        if (!differs(line, span, odd, (double)span.count * span.count))
            return false;
    }
    line->starts_segment[odd.first] = line->starts_segment[odd.first + odd.count] = true;
    return true;
}

static size_t segment_end(const struct timeline *line, size_t first)
{
    while (!line->starts_segment[++first])
        ;
    return first;
}

/* Joins the two most alike neighbours, if they are within the margin or there are too many. */
static bool join_closest(struct timeline *line)
{
    size_t count = 0, closest = 0;
    double previous = NAN, least = INFINITY;
    for (size_t first = 0, end; first < line->count; first = end, count++) {
        end = segment_end(line, first);
        double level = nf_median(line->levels + first, end - first);
        if (fabs(level - previous) < least) {
            least = fabs(level - previous);
            closest = first;
        }
        previous = level;
    }
    if (least >= line->margin && count <= MAX_CHANGES + 1)
        return false;
    line->starts_segment[closest] = false;
    return true;
}

/* Moves the boundary to where the samples are nearest to their own segment's level. */
static void sharpen(const float *signal, struct span *before, struct span *after,
                    const double levels[2])
{
    size_t end = after->first + after->count, best = after->first;
    double cost = 0, least = INFINITY;
    for (size_t i = before->first; i + 1 < end; i++) {
        if (!isnan(signal[i]))
            cost += fabs(signal[i] - levels[0]) - fabs(signal[i] - levels[1]);
        if (cost < least) {
            least = cost;
            best = i + 1;
        }
    }
    before->count = best - before->first;
    *after = (struct span){best, end - best};
}

static void fill_timeline(struct timeline *line, const float *signal, size_t count)
{
    size_t blocks = NF_MIN(count, BLOCKS);
    for (size_t i = 0; i < blocks; i++) {
        /* Whole blocks of one size, or the medians of the smaller ones would vary more. */
        struct span block = span_part((struct span){0, count}, i, blocks);
        block.count = count / blocks;
        line->first[line->count] = line->count ? block.first : 0;
        line->levels[line->count] = level_of(signal, block);
        line->count += !isnan(line->levels[line->count]);
    }
    line->first[line->count] = count;
    line->starts_segment[0] = line->starts_segment[line->count] = true;
    line->wander = find_wander(line);
}

struct segments find_segments(const float *signal, size_t count, double margin)
{
    struct timeline line = {.margin = margin};
    fill_timeline(&line, signal, count);
    for (size_t first = 0; first < line.count;) {
        size_t end = segment_end(&line, first);
        if (!cut(&line, (struct span){first, end - first}))
            first = end;
    }
    while (join_closest(&line))
        ;
    struct segments found = {.count = line.count == 0, .spans = {{0, count}}};
    for (size_t first = 0, end; first < line.count; first = end) {
        end = segment_end(&line, first);
        found.levels[found.count] = nf_median(line.levels + first, end - first);
        found.spans[found.count++] =
            (struct span){line.first[first], line.first[end] - line.first[first]};
    }
    for (size_t i = 0; i + 1 < found.count; i++)
        sharpen(signal, &found.spans[i], &found.spans[i + 1], &found.levels[i]);
    for (size_t i = 0; i < found.count; i++) {
        double level = level_of(signal, found.spans[i]);
        found.levels[i] = isnan(level) ? found.levels[i] : level;
    }
    return found;
}
