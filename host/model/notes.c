#include "host/model/notes.h"
#include "host/cli/cli.h"

#include <string.h>

void notes_add(struct notes *notes, const char *format, ...)
{
    char text[1024] = "There are more; --series narrows the list.";
    if (notes->count < MAX_LISTED_NOTES) {
        va_list args;
        va_start(args, format);
        nf_vformat(text, sizeof text, format, args);
        va_end(args);
    }
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i], text) == 0)
            return;
    notes->items = xreallocarray(notes->items, notes->count + 1, sizeof *notes->items);
    notes->items[notes->count++] = xasprintf("%s", text);
}
