#include "core/plan/values.h"
#include <string.h>

#define ROW(name, key, applier, ...) {#key, NF_BY_##applier},
static const struct {
    const char *key;
    enum nf_applier applier;
} controls[] = {NF_CONTROLS(ROW)};

const char *nf_control_key(enum nf_control control)
{
    return controls[control].key;
}

enum nf_control nf_control_named(const char *key)
{
    enum nf_control control = 0;
    while (control < NF_CONTROL_COUNT && strcmp(controls[control].key, key) != 0)
        control++;
    return control;
}

enum nf_applier nf_control_applier(enum nf_control control)
{
    return controls[control].applier;
}

const struct nf_key_rule *nf_control_rule(enum nf_control control)
{
    return nf_rule_named(controls[control].key);
}

bool nf_control_keeps(enum nf_control control, uint64_t value)
{
    uint64_t keep;
    return nf_value_parse(nf_control_rule(control), "keep", &keep, &(struct nf_error){""}) &&
           value == keep;
}
