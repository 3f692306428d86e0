#include "kernel/memory/frames.h"

#define SMALL_PER_LARGE (LARGE_PAGE / SMALL_PAGE)
#define LARGE_DECK_SIZE 64

void frames_init(struct frames *frames, const struct ranges *memory)
{
    frames->pool = *memory;
    ranges_remove(&frames->pool, 0, LARGE_PAGE); /* 0 is the answer for "none" */
    ranges_trim(&frames->pool, LARGE_PAGE);
    frames->size = frames->kept = 0;
    for (size_t i = 0; i < frames->pool.count; i++)
        frames->size += frames->pool.at[i].end - frames->pool.at[i].start;
    frames_recall(frames);
}

uint64_t frames_left(const struct frames *frames)
{
    return align_down(frames->size - frames->kept - frames->lent, LARGE_PAGE);
}

uint64_t frames_left_to_lend(const struct frames *frames)
{
    return frames_left(frames) + (frames->large.count - frames->large.next) * LARGE_PAGE +
           (frames->small.count - frames->small.next) * SMALL_PAGE;
}

static uint64_t address_at(const struct frames *frames, uint64_t offset)
{
    const struct range *range = frames->pool.at;
    for (; offset >= range->end - range->start; range++)
        offset -= range->end - range->start;
    return range->start + offset;
}

uint64_t frames_keep(struct frames *frames)
{
    if (frames->kept + frames->lent == frames->size)
        return 0;
    frames->kept += SMALL_PAGE;
    return address_at(frames, frames->kept - SMALL_PAGE);
}

/* One step of a Fisher-Yates shuffle. */
static uint64_t draw(struct deck *deck, uint64_t *random)
{
    if (deck->next == deck->count)
        return 0;
    size_t chosen = deck->next + (random ? nf_random(random) % (deck->count - deck->next) : 0);
    uint64_t page = deck->pages[chosen];
    deck->pages[chosen] = deck->pages[deck->next++];
    return page;
}

static uint64_t lend_large(struct frames *frames, uint64_t *random)
{
    struct deck *deck = &frames->large;
    if (deck->next == deck->count) {
        deck->next = 0;
        deck->count = NF_MIN(LARGE_DECK_SIZE, frames_left(frames) / LARGE_PAGE);
        frames->lent += deck->count * LARGE_PAGE;
        for (size_t i = 0; i < deck->count; i++)
            deck->pages[i] = address_at(frames, frames->size - frames->lent + i * LARGE_PAGE);
    }
    return draw(deck, random);
}

static uint64_t lend_small(struct frames *frames, uint64_t *random)
{
    struct deck *deck = &frames->small;
    if (deck->next == deck->count) {
        /* In a small memory, most is left whole for those who want large pages. */
        uint64_t spare = frames_left_to_lend(frames) / LARGE_PAGE;
        uint64_t wanted = NF_MIN(DECK_SIZE / SMALL_PER_LARGE, (spare + 7) / 8);
        deck->next = deck->count = 0;
        while (wanted-- > 0) {
            uint64_t block = lend_large(frames, NULL);
            for (size_t i = 0; i < SMALL_PER_LARGE; i++)
                deck->pages[deck->count++] = block + i * SMALL_PAGE;
        }
    }
    return draw(deck, random);
}

uint64_t frames_lend(struct frames *frames, uint64_t page_size, uint64_t *random)
{
    return page_size == LARGE_PAGE ? lend_large(frames, random) : lend_small(frames, random);
}

void frames_recall(struct frames *frames)
{
    frames->lent = 0;
    frames->small.next = frames->small.count = 0;
    frames->large.next = frames->large.count = 0;
}
