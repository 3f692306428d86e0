#include "host/linux/doctor/interrupts.h"
#include "host/cli/cli.h"
#include "host/linux/system/sysfs.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct columns {
    int wanted, count;
};

/* Only online CPUs have a column. */
static struct columns read_heading(const char *heading, unsigned cpu)
{
    struct columns columns = {.wanted = -1};
    for (const char *at = strstr(heading, "CPU"); at; at = strstr(at + 1, "CPU")) {
        if (strtoul(at + strlen("CPU"), NULL, 10) == cpu)
            columns.wanted = columns.count;
        columns.count++;
    }
    return columns;
}

static bool read_row(char *line, struct columns columns, struct interrupt *row)
{
    line[strcspn(line, "\n")] = '\0';
    char *at = strchr(line, ':');
    if (!at)
        return false;
    *at++ = '\0';
    for (int column = 0; column < columns.count; column++) {
        char *start = at;
        uint64_t count = strtoull(start, &at, 10);
        if (at == start)
            return false; /* a row for the whole machine */
        if (column == columns.wanted)
            row->count = count;
    }
    nf_format(row->label, sizeof row->label, "%s", line + strspn(line, " "));
    /* A device's row names its controller first, and the device last. */
    const char *last_word = strrchr(at, ' ');
    const char *about = isdigit((unsigned char)row->label[0]) && last_word ? last_word : at;
    nf_format(row->about, sizeof row->about, "%s", about + strspn(about, " "));
    return true;
}

struct interrupts interrupts_read(unsigned cpu)
{
    struct interrupts interrupts = {0};
    FILE *file = sys_open("/proc/interrupts");
    if (!file)
        return interrupts;
    char *line = NULL;
    size_t capacity = 0;
    struct columns columns = read_heading(getline(&line, &capacity, file) > 0 ? line : "", cpu);
    while (columns.wanted >= 0 && getline(&line, &capacity, file) > 0) {
        struct interrupt row = {0};
        if (!read_row(line, columns, &row))
            continue;
        interrupts.rows = xreallocarray(interrupts.rows, interrupts.count + 1, sizeof row);
        interrupts.rows[interrupts.count++] = row;
    }
    free(line);
    fclose(file);
    return interrupts;
}
