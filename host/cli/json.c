#include "host/cli/json.h"

#include "host/cli/cli.h"
#include <math.h>
#include <stdio.h>

static json_object *add(json_object *parent, const char *key, json_object *value)
{
    if ((key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value)))
        die("out of memory while writing JSON; select less with --series or --run");
    return value;
}

json_object *json_add_object(json_object *parent, const char *key)
{
    return add(parent, key, json_object_new_object());
}

json_object *json_add_array(json_object *parent, const char *key)
{
    return add(parent, key, json_object_new_array());
}

void json_add_text(json_object *parent, const char *key, const char *text)
{
    add(parent, key, text ? json_object_new_string(text) : NULL);
}

void json_add_number(json_object *parent, const char *key, double number)
{
    char text[32];
    snprintf(text, sizeof text, fabs(number) < 0x1p63 && number == floor(number) ? "%.0f" : "%.15g",
             number + 0.0);
    add(parent, key, isfinite(number) ? json_object_new_double_s(number, text) : NULL);
}

void json_add_bool(json_object *parent, const char *key, bool value)
{
    add(parent, key, json_object_new_boolean(value));
}

void json_print(json_object *root)
{
    const char *text = json_object_to_json_string_ext(
        root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text)
        die("out of memory while writing JSON; select less with --series or --run");
    puts(text);
    json_object_put(root);
}
