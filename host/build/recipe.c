#include "host/build/recipe.h"
#include "core/plan/sources.h"
#include "host/build/build.h"
#include "host/build/sources.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#define TAKE_A_VALUE                                                                               \
    "-@([IDULl]|include|imacros|isystem|iquote|idirafter|X@(linker|assembler|preprocessor|clang)|" \
    "mllvm|-param|target)"
#define FOR_THE_LINKER "-@([lL]*|Wl,*|Xlinker)"
#define LONG_FLAGS     "--@(param*|std=*|target=*|sysroot=*|coverage)"
#define NO_BUNDLE      "-@([cSE]|x*|shared|m32|mx32|m16|fsyntax-only)"
/* The bundle's own C library stands in for these libraries, and it is always a static PIE. */
#define NEEDLESS "-@(l@(m|c|pthread|dl|rt)|static|static-pie|pie|no-pie|s|rdynamic)"

void words_extend(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(words, more->items[i], NULL);
}

bool words_hold(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

/* As a shell would, but that no command is run. */
static struct args split(const char *text, const char *origin)
{
    wordexp_t expanded;
    if (wordexp(text, &expanded, WRDE_NOCMD) != 0)
        die("cannot split %s into words: %s\n"
            "  Close every quote, and put quotes around line breaks and ; | & < > ( ) { } `",
            origin, text);
    return (struct args){.count = (int)expanded.we_wordc, .words = expanded.we_wordv};
}

static void set_compiler(struct recipe *recipe, const char *command)
{
    struct args words = split(command, "CC");
    recipe->compiler = (struct words){0};
    for (int i = 0; i < words.count; i++)
        words_add(&recipe->compiler, words.words[i], NULL);
    if (words.count == 0)
        words_add(&recipe->compiler, "cc", NULL);
}

/* Returns the number of words that it took. */
static int add_flag(struct recipe *recipe, char **words, int count)
{
    const char *flag = words[0];
    int taken = matches(flag, TAKE_A_VALUE) ? 2 : 1;
    if (taken > count)
        die("%s needs a value", flag);
    if (matches(flag, "--*") && !matches(flag, LONG_FLAGS))
        die("unknown option %s\n  Settings are key=value words, such as runs=1000; see --help.",
            flag);
    if (matches(flag, "-o*"))
        die("%s is not expected here: image, qemu and linux take one -o FILE, as two words", flag);
    if (matches(flag, NO_BUNDLE))
        die("%s cannot be used here: noisefloor compiles and links 64-bit code itself", flag);
    const char *value = taken == 2 ? words[1] : NULL;
    if (!matches(value ? xasprintf("%s%s", flag, value) : flag, NEEDLESS))
        words_add(matches(flag, FOR_THE_LINKER) ? &recipe->link_flags : &recipe->flags, flag, value,
                  NULL);
    return taken;
}

static void add_cflags(struct recipe *recipe, const char *text)
{
    struct args flags = split(text, "CFLAGS");
    for (int i = 0; i < flags.count;)
        i += add_flag(recipe, flags.words + i, flags.count - i);
}

static void add_to_plan(struct nf_plan *plan, const char *word, bool is_file)
{
    struct nf_error error;
    struct bytes file;
    bool added = is_file ? file_read(word, &file, &error) &&
                               nf_plan_add(plan, file.data, file.size, word, &error)
                         : nf_plan_add_argument(plan, word, &error);
    if (!added)
        die("%s", error.text);
}

static void take_value(struct args *args, const char *option, const char **value)
{
    const char *given = args_value(args, option);
    if (given && args_value(args, option))
        die("%s is given twice\n  Separate instructions with ';', or compare snippets with "
            "--variant.",
            option);
    *value = given ? given : *value;
}

/* The plan is NULL inside a variant. */
static void add_arguments(struct recipe *recipe, struct args *args, struct nf_plan *plan)
{
    take_value(args, "--asm-init", &recipe->snippet.init);
    take_value(args, "--asm", &recipe->snippet.body);
    take_value(args, "--unroll", &recipe->snippet.unroll);
    for (int i = 0, taken; i < args->count; i += taken) {
        char *word = args->words[i];
        bool is_setting = strchr(word, '=') && access(word, F_OK) != 0;
        taken = 1;
        if (word[0] == '-') {
            taken = add_flag(recipe, args->words + i, args->count - i);
            recipe->first_flag = recipe->first_flag ? recipe->first_flag : word;
        } else if (matches(word, "CC=*")) {
            set_compiler(recipe, word + strlen("CC="));
        } else if (matches(word, "CFLAGS=*")) {
            add_cflags(recipe, word + strlen("CFLAGS="));
        } else if (!is_setting && !matches(word, "*.cfg")) {
            source_check(word);
            words_add(&recipe->sources, word, NULL);
        } else if (plan) {
            add_to_plan(plan, word, !is_setting);
        } else {
            die("variant %s holds %s, but all variants share one plan: give it outside --variant",
                recipe->name, word);
        }
    }
    args->count = 0;
    args_finish(args, 0, 0);
}

static struct recipe variant_of(const struct recipe *common, const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                 "0123456789_-.+");
    if (length == 0 || length > 31 || text[length] != '=')
        die("--variant %s: write NAME='ARGS', with a name of up to 31 letters, digits or _-.+",
            text);
    struct recipe recipe = {.name = xasprintf("%.*s", (int)length, text),
                            .first_flag = common->first_flag,
                            .snippet = common->snippet};
    words_extend(&recipe.compiler, &common->compiler);
    words_extend(&recipe.flags, &common->flags);
    words_extend(&recipe.link_flags, &common->link_flags);
    words_extend(&recipe.sources, &common->sources);
    struct args args = split(text + length + 1, "--variant");
    args = args_parse(args.count, args.words, OPTIONS(SNIPPET_OPTIONS));
    add_arguments(&recipe, &args, NULL);
    if (!recipe_has_code(&recipe))
        die("variant %s has nothing to build: give a source file, in it or for all variants",
            recipe.name);
    return recipe;
}

static void check_recipes(const struct recipe *recipes, size_t count)
{
    for (const struct recipe *recipe = recipes; recipe < recipes + count; recipe++) {
        if (!recipe->snippet.body && (recipe->snippet.init || recipe->snippet.unroll))
            die("--asm-init and --unroll need --asm CODE");
        if (recipe->first_flag && !recipe_has_code(recipe))
            die("%s is taken for a compiler flag, but there is no source file to compile",
                recipe->first_flag);
        for (const struct recipe *earlier = recipes; earlier < recipe; earlier++)
            if (strcmp(earlier->name, recipe->name) == 0)
                die("two variants are named %s", recipe->name);
    }
}

size_t recipes_from_args(struct args *args, struct recipe recipes[NF_MAX_VARIANTS],
                         struct nf_plan *plan)
{
    struct words variants = {0};
    for (const char *text; (text = args_value(args, "--variant"));)
        words_add(&variants, text, NULL);
    if (variants.count > NF_MAX_VARIANTS)
        die("%zu variants are too many: the limit is %d", variants.count, NF_MAX_VARIANTS);

    const char *compiler = getenv("CC"), *cflags = getenv("CFLAGS");
    struct recipe common = {.name = ""};
    set_compiler(&common, compiler ? compiler : "");
    add_cflags(&common, xasprintf("-O2 -g %s", cflags ? cflags : ""));
    add_arguments(&common, args, plan);

    size_t count = 0;
    if (variants.count == 0) {
        recipes[count++] = common;
    } else if (variants.count == 1 && recipe_has_code(&common)) {
        common.name = "base"; /* a lone variant needs something to differ from */
        recipes[count++] = common;
    }
    for (size_t i = 0; i < variants.count; i++)
        recipes[count++] = variant_of(&common, variants.items[i]);
    check_recipes(recipes, count);
    return count;
}

bool recipe_has_code(const struct recipe *recipe)
{
    return recipe->sources.count > 0 || recipe->snippet.body;
}

char *recipe_describe(const struct recipe *recipe)
{
    struct words words = {0}, prebuilt = {0};
    for (size_t i = 0; i < recipe->sources.count; i++)
        if (!source_needs_compiling(recipe->sources.items[i]))
            words_add(&prebuilt, xasprintf("(prebuilt: %s)", basename(recipe->sources.items[i])),
                      NULL);
    /* The flags say nothing of code that was compiled elsewhere. */
    if (prebuilt.count < recipe->sources.count || prebuilt.count == 0)
        words_extend(&words, &recipe->flags);
    words_extend(&words, &prebuilt);
    words_extend(&words, &recipe->link_flags);
    const struct snippet *snippet = &recipe->snippet;
    if (snippet->body)
        words_add(&words, xasprintf("--asm '%s'", snippet->body), NULL);
    if (snippet->init)
        words_add(&words, xasprintf("--asm-init '%s'", snippet->init), NULL);
    if (snippet->unroll)
        words_add(&words, "--unroll", snippet->unroll, NULL);
    char *line = xcalloc(1, NF_PLAN_SIZE);
    for (size_t i = 0; i < words.count; i++)
        nf_append(line, NF_PLAN_SIZE, "%s%s", i ? " " : "", words.items[i]);
    return line;
}
