#include "kernel/io/serial.h"
#include "core/platform.h"
#include "kernel/io/ports.h"
#include "kernel/services.h"
#include <string.h>

#define STUCK_US 3000000 /* a BMC's port may pause while its network catches up */

static char early_queue[1024]; /* for a panic before there is memory */

static struct {
    char *bytes;
    size_t size, first, count;
} queue = {early_queue, sizeof early_queue, 0, 0};

static struct uart line;
static enum { UNDECIDED, ABSENT, WORKING } state;
static uint64_t stalled_us; /* spent waiting since the port last took a byte */
static char description[256];

void serial_open(size_t queue_size)
{
    char *bytes = platform_alloc(queue_size);
    if (bytes) {
        queue.bytes = bytes;
        queue.size = queue_size;
    }
    queue.first = queue.count = 0;
    stalled_us = 0;
    state = UNDECIDED;
}

static void lose_port(const char *why)
{
    nf_append(description, sizeof description, "%s", why);
    state = ABSENT;
    queue.count = 0;
}

static void use_port(const struct uart *uart)
{
    line = *uart;
    uart_start(&line);
    nf_port_append_name(description, sizeof description, &line.port);
    state = WORKING;
}

static void use_first_port(void)
{
    struct uart ports[MAX_PORTS];
    size_t count = ports_find(ports);
    if (count == 0)
        lose_port("no serial port found");
    else
        use_port(&ports[0]);
    for (size_t i = 1; i < count; i++) {
        nf_append(description, sizeof description, i == 1 ? "; console= also takes " : " or ");
        nf_port_append_name(description, sizeof description, &ports[i].port);
    }
}

bool serial_choose(const char *console, struct nf_error *error)
{
    struct uart named = {0};
    description[0] = '\0';
    if (nf_same_word(console, "none")) {
        lose_port("none, as asked");
        return true;
    }
    bool automatic = nf_same_word(console, "auto");
    bool parsed = !automatic && nf_port_parse(console, &named.port, error);
    if (parsed && uart_probe(&named)) {
        use_port(&named);
        return true;
    }
    if (parsed)
        nf_format(description, sizeof description, "nothing answers at %s; instead ", console);
    use_first_port();
    return automatic || parsed;
}

void serial_choose_by_default(void)
{
    if (state == UNDECIDED)
        use_first_port();
}

bool serial_works(void)
{
    return state == WORKING;
}

const char *serial_description(void)
{
    return description;
}

size_t serial_queued(void)
{
    return queue.count;
}

/* Sends until at most `keep` bytes are left, or the time is up. */
static void send_down_to(size_t keep, uint64_t limit_us)
{
    uint64_t start = uptime_us(), now = start;
    while (state == WORKING && queue.count > keep && now - start < limit_us) {
        size_t run = NF_MIN(queue.count, queue.size - queue.first);
        size_t sent = uart_send(&line, queue.bytes + queue.first, run);
        queue.first = (queue.first + sent) % queue.size;
        queue.count -= sent;
        uint64_t before = now;
        now = uptime_us();
        stalled_us = sent > 0 ? 0 : stalled_us + (now - before);
        if (stalled_us > STUCK_US)
            lose_port("; dropped, as it stopped sending");
    }
}

void serial_send(uint64_t limit_us)
{
    bool had_text = queue.count > 0;
    send_down_to(0, limit_us);
    if (had_text && state == WORKING && stalled_us < limit_us / 2)
        uart_finish(&line);
}

static void enqueue(const char *bytes, size_t size)
{
    while (size > 0) {
        if (queue.count == queue.size)
            send_down_to(queue.size - NF_MIN(size, queue.size), SERIAL_DRAIN);
        if (state == ABSENT || queue.count == queue.size)
            return;
        size_t end = (queue.first + queue.count) % queue.size;
        size_t part = NF_MIN(size, NF_MIN(queue.size - queue.count, queue.size - end));
        memcpy(queue.bytes + end, bytes, part);
        queue.count += part;
        bytes += part;
        size -= part;
    }
}

void serial_write(const char *text, size_t size)
{
    const char *end = text + size, *newline;
    for (; (newline = memchr(text, '\n', end - text)); text = newline + 1) {
        enqueue(text, newline - text);
        enqueue("\r\n", 2);
    }
    enqueue(text, end - text);
}
