/* Runs the workloads that it is linked with as an ordinary program, on glibc, and prints the
 * checksums that a bundle must give too. */
#include <inttypes.h>
#include <noisefloor.h>
#include <stdio.h>

extern const struct nf_workload *const __start_nf_workloads[], *const __stop_nf_workloads[];

int main(void)
{
    for (const struct nf_workload *const *at = __start_nf_workloads; at != __stop_nf_workloads;
         at++)
        printf("%s %" PRIx64 "\n", (*at)->name, (*at)->run((*at)->setup ? (*at)->setup() : NULL));
    return 0;
}
