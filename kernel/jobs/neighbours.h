/* The other CPUs' load for neighbour=, which platform_start_neighbours starts. */
#ifndef NF_KERNEL_JOBS_NEIGHBOURS_H
#define NF_KERNEL_JOBS_NEIGHBOURS_H

/* Returns once any that were started are parked again. */
void neighbours_stop(void);
#endif
