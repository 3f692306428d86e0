/* The results file. Only its blank sectors are written, and what is written is read back. */
#ifndef NF_KERNEL_IO_SAVING_H
#define NF_KERNEL_IO_SAVING_H
#include "core/fat.h"

/* Finds the file, and the end of the earlier runs in it. The disk may be NULL. */
void saving_open(struct nf_fat_disk *disk);

/* NULL while saving works; else why it does not, with the remedy. */
const char *saving_problem(void);
/* The reason must outlive the run. */
void saving_stop(const char *why);

/* Both do nothing once there is a problem. Text is safe only after the next saving_flush. */
void saving_write(const char *text, size_t size);
void saving_flush(void);

/* Bytes that the file can still take. */
uint64_t saving_room(void);

/* Reads the file for the measured runs of this code and plan that reached their end record.
 * Returns 0 unless the newest run in the file is one of them. */
uint64_t saving_count_runs(uint64_t code_hash, uint64_t plan_hash);
#endif
