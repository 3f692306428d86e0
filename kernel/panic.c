#include "kernel/panic.h"
#include "core/text.h"
#include "kernel/cpu/x86.h"
#include "kernel/output.h"
#include <stdatomic.h>

void panic(const char *format, ...)
{
    static atomic_flag begun = ATOMIC_FLAG_INIT;
    static char text[256] = "\nnoisefloor cannot go on:\n";
    write_cr0(read_cr0() & ~CR0_WP);
    if (!atomic_flag_test_and_set(&begun)) {
        char reason[sizeof text];
        va_list args;
        va_start(args, format);
        nf_vformat(reason, sizeof reason, format, args);
        va_end(args);
        nf_append(text, sizeof text, "%s", reason);
        output_emergency(text);
    }
    halt_for_ever();
}
