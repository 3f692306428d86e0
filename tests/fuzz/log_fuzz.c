/* Each line is "TYPE BODY" and gets a right frame, or nothing would pass the checksum. */
#include "core/record.h"
#include "core/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *lines = strndup((const char *)data, size), *text = calloc(64 * size + NF_RECORD_SIZE, 1),
         *rest = lines;
    struct nf_record record = {0};
    size_t used = 0;
    for (char *line; (line = strsep(&rest, "\n")); record.number++) {
        nf_format(record.type, sizeof record.type, "%s", strsep(&line, " "));
        record.body = line;
        record.body_size = line ? NF_MIN(strlen(line), NF_RECORD_BODY) : 0;
        used += line ? nf_record_format(&record, text + used) : 0;
    }
    fuzz_show(text, used);
    free(text);
    free(lines);
    return 0;
}
