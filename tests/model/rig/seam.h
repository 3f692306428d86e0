/* The model, linked in place of arch/hw.h and of the window's assembly. */
#ifndef NF_TESTS_MODEL_SEAM_H
#define NF_TESTS_MODEL_SEAM_H
#include "tests/model/model.h"

extern struct model model;
extern struct model_cpu *this_cpu;
/* Makes hw_calibrated_tsc_hz find no timer. */
extern bool without_timer;
#endif
