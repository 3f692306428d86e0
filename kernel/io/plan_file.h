/* The plan's file on the stick. */
#ifndef NF_KERNEL_IO_PLAN_FILE_H
#define NF_KERNEL_IO_PLAN_FILE_H
#include "core/fat.h"
#include "core/plan.h"

/* Adds the file of this name to the plan. It is no mistake if there is no such file. */
NF_MUST_CHECK bool plan_file_add(struct nf_fat_disk *disk, const char *name, struct nf_plan *plan,
                                 struct nf_error *error);
#endif
