#include "core/column.h"
#include "core/text.h"
#include <string.h>

const char *const nf_column_state_names[4] = {"ok", "stand-in", "suspect", "unavailable"};

static const char *const units[] = {"", "ticks", "cycles", "instructions", "events", "ns"};

const char *nf_unit_of(enum nf_quantity quantity)
{
    return units[quantity];
}

void nf_column_set_unit(struct nf_column *column, const char *unit)
{
    column->quantity = nf_word_index(unit, units, ARRAY_LEN(units));
    nf_format(column->unit, sizeof column->unit, "%s", unit);
}

struct nf_column nf_column_make(const char *name, const char *unit, enum nf_role role)
{
    struct nf_column column = {.role = role, .empty = NAN, .summary = NF_UNKNOWN_SUMMARY};
    nf_format(column.name, sizeof column.name, "%s", name);
    nf_column_set_unit(&column, unit);
    return column;
}
