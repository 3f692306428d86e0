/* Works out a table's separator, header and columns from its first lines. */
#ifndef NF_HOST_IMPORT_TABLE_SHAPE_H
#define NF_HOST_IMPORT_TABLE_SHAPE_H
#include "host/import/sink.h"

enum role { IGNORED, VALUE, SERIES, RUN, ROUND, SAMPLE, START, FLAGS, ROLE_COUNT };

struct table_shape {
    char separator;
    size_t first_line;  /* of the data, counted from 1 */
    struct span header; /* empty if there is none */
    size_t count;
    enum role roles[MAX_CELLS];
    char names[MAX_CELLS][64];
    size_t place_of[ROLE_COUNT]; /* the first cell with each role; MAX_CELLS if none has it */
};

NF_MUST_CHECK bool find_shape(struct sink *sink, struct table_shape *shape);

/* False for a blank line, a comment, a rule, or separators alone. */
bool has_content(struct span line);

/* A cell's number, which may be followed by a unit of time; *ns is then its size, else 0. */
enum number_kind parse_cell(struct span cell, char *mark, double *value, double *ns);
#endif
