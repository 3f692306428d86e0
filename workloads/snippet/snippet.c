/* The workload for --asm. It is compiled for each snippet, together with snippet-frame.S. */
#include <noisefloor.h>
#include <stdlib.h>
#include <string.h>

enum { AREAS = 5, AREA_SIZE = 1 << 20, PAGE = 4096 };

extern char *nf_snippet_pointers[AREAS];
void nf_snippet_reset(void *state);
uint64_t nf_snippet_run(void *state);
uint64_t nf_snippet_frame(void *state);

/* As in nanoBench, R14, RDI, RSI, RBP and RSP each point to the middle of a megabyte. */
static void *snippet_setup(void)
{
    for (size_t i = 0; i < AREAS; i++) {
        char *area = aligned_alloc(PAGE, AREA_SIZE);
        if (!area)
            nf_abort("there is no memory for the snippet's scratch areas");
        nf_snippet_pointers[i] = (char *)memset(area, 0, AREA_SIZE) + AREA_SIZE / 2;
    }
    return NULL;
}

NF_WORKLOAD(.name = "snippet", .about = "The code given with --asm; one operation is one copy",
            .setup = snippet_setup, .reset = nf_snippet_reset, .run = nf_snippet_run,
            .frame = nf_snippet_frame, .operations = UNROLL);
