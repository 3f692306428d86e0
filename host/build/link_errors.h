/* Turns the linker's complaints into causes and remedies. */
#ifndef NF_HOST_BUILD_LINK_ERRORS_H
#define NF_HOST_BUILD_LINK_ERRORS_H

/* Takes the output of GNU ld in the C locale, and exits. */
_Noreturn void explain_link_failure(char *output);
#endif
