/* The serial line, behind a queue so that a slow line need not hold up the rounds. */
#ifndef NF_KERNEL_IO_SERIAL_H
#define NF_KERNEL_IO_SERIAL_H
#include "core/text.h"

/* Text is queued from now on, though there is no port yet. */
void serial_open(size_t queue_size);

/* Acts on the value of console=. After false, or if the named port is absent, it takes the port
 * that "auto" would. */
NF_MUST_CHECK bool serial_choose(const char *console, struct nf_error *error);
/* For a boot that ends before it has a plan; does nothing after serial_choose. */
void serial_choose_by_default(void);
/* False if there is no port, or it stopped taking bytes. */
bool serial_works(void);
/* The port in use and the others that were found, or why there is none. */
const char *serial_description(void);

/* Waits only if the queue is full. A newline goes out as CR LF. */
void serial_write(const char *text, size_t size);

/* Sends until the queue is empty or the time is up, and leaves the line idle. */
#define SERIAL_DRAIN UINT64_MAX
void serial_send(uint64_t limit_us);
size_t serial_queued(void);
#endif
