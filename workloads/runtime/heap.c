/* malloc and free on the round's heap: boundary tags, free lists by size, and merging of
 * neighbours. Nothing is rounded to more than 16 bytes, so every address moves with the layout. */
#include "workloads/runtime/runtime.h"
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* A block in use has only the tag, and its data follows. A free one also ends with its size. No
 * free block borders on another, or on the top. */
struct block {
    size_t tag; /* the size, tag included, and the two flags */
    struct block *next, *previous;
};

enum { IS_FREE = 1, FOLLOWS_FREE = 2, GRAIN = 16, SMALLEST = 32, TAG = sizeof(size_t) };
enum { PAGE = 4096, GROWTH = 16 * PAGE, LIST_COUNT = 64 };
#define LARGEST ((size_t)1 << 40)

static struct block *lists[LIST_COUNT];
static uint64_t filled_lists;
/* Offsets into the heap. The first allocation has the page offset that the log gives for it. */
static size_t top = PAGE - TAG, usable;

static size_t size_of(const struct block *block)
{
    return block->tag & -(size_t)GRAIN;
}

static struct block *at(void *base, ptrdiff_t offset)
{
    return (struct block *)((char *)base + offset);
}

/* One list for each size below 512, then one for each power of two. */
static unsigned list_for(size_t size)
{
    return size < 512 ? (int)size / GRAIN : 32 + __builtin_clzll(512) - __builtin_clzll(size);
}

static void enlist(struct block *block, size_t size)
{
    unsigned list = list_for(size);
    *block = (struct block){.tag = size | IS_FREE, .next = lists[list]};
    if (block->next)
        block->next->previous = block;
    lists[list] = block;
    filled_lists |= UINT64_C(1) << list;
    at(block, size - TAG)->tag = size;
    at(block, size)->tag |= FOLLOWS_FREE;
}

static void delist(struct block *block)
{
    unsigned list = list_for(size_of(block));
    *(block->previous ? &block->previous->next : &lists[list]) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    if (!lists[list])
        filled_lists &= ~(UINT64_C(1) << list);
    block->tag &= ~(size_t)IS_FREE;
    at(block, size_of(block))->tag &= ~(size_t)FOLLOWS_FREE;
}

static void release(struct block *block)
{
    size_t size = size_of(block);
    struct block *after = at(block, size);
    block->tag |= IS_FREE; /* stays behind after a merge, to show a second free */
    if (block->tag & FOLLOWS_FREE) {
        block = at(block, -at(block, -TAG)->tag);
        delist(block);
        size += size_of(block);
    }
    if (after == at(nf_env->heap, top)) {
        top -= size;
        return;
    }
    if (after->tag & IS_FREE) {
        delist(after);
        size += size_of(after);
    }
    enlist(block, size);
}

/* Cuts a block in use into two, and returns the second. */
static struct block *cut(struct block *block, size_t size)
{
    struct block *rest = at(block, size);
    rest->tag = size_of(block) - size;
    block->tag -= rest->tag;
    return rest;
}

static void *trimmed_data(struct block *block, size_t size)
{
    if (size_of(block) - size >= SMALLEST)
        release(cut(block, size));
    return at(block, TAG);
}

static bool raise_top(size_t size)
{
    if (top + size > usable) {
        size_t wanted = (top + size + GROWTH) & -(size_t)GROWTH;
        if (!nf_env->grow_heap(wanted))
            return false;
        usable = wanted;
    }
    top += size;
    return true;
}

/* Only a few blocks of the size's own list are tried, which bounds the time. */
static struct block *find_free(size_t size)
{
    unsigned list = list_for(size), tries = 8;
    for (struct block *block = lists[list]; block && tries--; block = block->next)
        if (size_of(block) >= size)
            return block;
    uint64_t larger = filled_lists & (~UINT64_C(1) << list);
    return larger ? lists[__builtin_ctzll(larger)] : NULL;
}

static size_t block_size(size_t bytes)
{
    return bytes < SMALLEST - TAG ? SMALLEST : (bytes + TAG + GRAIN - 1) & -(size_t)GRAIN;
}

static void *fail(int error)
{
    errno = error;
    return NULL;
}

static void *allocate(size_t bytes)
{
    if (bytes > LARGEST)
        return fail(ENOMEM);
    size_t size = block_size(bytes);
    struct block *block = find_free(size);
    if (block) {
        delist(block);
        return trimmed_data(block, size);
    }
    block = at(nf_env->heap, top);
    if (!raise_top(size))
        return fail(ENOMEM);
    block->tag = size;
    return at(block, TAG);
}

static struct block *block_of(void *data)
{
    struct block *block = at(data, -TAG);
    size_t offset = (uintptr_t)block - (uintptr_t)nf_env->heap;
    if (offset >= top || offset % GRAIN != TAG || block->tag & IS_FREE ||
        size_of(block) < SMALLEST || size_of(block) > top - offset)
        nf_abort("free or realloc of %p, which was freed before or never allocated", data);
    return block;
}

REPLACEABLE void *malloc(size_t bytes) __attribute__((alias("allocate")));

REPLACEABLE void free(void *data)
{
    if (data)
        release(block_of(data));
}

REPLACEABLE void *calloc(size_t count, size_t size)
{
    size_t bytes;
    void *data = __builtin_mul_overflow(count, size, &bytes) ? fail(ENOMEM) : malloc(bytes);
    return data ? memset(data, 0, bytes) : NULL;
}

REPLACEABLE void *realloc(void *data, size_t bytes)
{
    if (!data || bytes > LARGEST)
        return allocate(bytes);
    struct block *block = block_of(data), *after = at(block, size_of(block));
    size_t size = block_size(bytes), held = size_of(block);
    if (size > held && after == at(nf_env->heap, top)) {
        block->tag += raise_top(size - held) ? size - held : 0;
    } else if (size > held && after->tag & IS_FREE && held + size_of(after) >= size) {
        delist(after);
        block->tag += size_of(after);
    }
    if (size <= size_of(block))
        return trimmed_data(block, size);
    void *moved = allocate(bytes);
    if (moved) {
        memcpy(moved, data, held - TAG);
        release(block);
    }
    return moved;
}

REPLACEABLE void *aligned_alloc(size_t alignment, size_t bytes)
{
    if (alignment & (alignment - 1))
        return fail(EINVAL);
    if (alignment <= GRAIN || bytes > LARGEST)
        return allocate(bytes);
    char *data = allocate(block_size(bytes) + alignment + SMALLEST);
    if (!data)
        return NULL;
    struct block *block = at(data, -TAG);
    size_t lead = -(uintptr_t)data & (alignment - 1);
    if (lead) {
        struct block *unaligned = block;
        block = cut(unaligned, lead < SMALLEST ? lead + alignment : lead);
        release(unaligned);
    }
    return trimmed_data(block, block_size(bytes));
}

REPLACEABLE size_t malloc_usable_size(void *data)
{
    return data ? size_of(block_of(data)) - TAG : 0;
}
