/* What the image and the command agree on: the stick's files, and the last line of a boot. */
#ifndef NF_CORE_STICK_H
#define NF_CORE_STICK_H
#include "core/base.h"

#define NF_PLAN_FILE     "noisefloor.cfg"
#define NF_PLAN_FILE_TXT NF_PLAN_FILE ".txt" /* as Notepad saves it; read second, so it wins */

/* The results file has its full size from the start, so saving never changes the file system. It
 * begins with the marker, and is blank after the last run. */
#define NF_LOG_FILE   "results.log"
#define NF_LOG_MARKER "noisefloor results file, format 1."

/* The length of the text without the blank space at its end. */
static inline size_t nf_unblank_size(const char *text, size_t size)
{
    while (size > 0 && (text[size - 1] == ' ' || text[size - 1] == '\n' || text[size - 1] == '\r'))
        size--;
    return size;
}

/* Every boot ends its output with a line that starts with one of these. */
#define NF_LAST_LINE      "noisefloor has finished."
#define NF_REBOOTING_LINE "noisefloor boots again"
#define NF_PANIC_LINE     "noisefloor has stopped."
#endif
