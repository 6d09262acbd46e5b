#include "report/config_template.h"

#include "base/map.h"
#include "os/file.h"
#include "report/printable.h"

#include <ctype.h>
#include <string.h>

// Bare where every reader of YAML takes it for this text, also in a list.
static const char *scalar(Arena *arena, const char *text) {
    Str bytes = str_of(text);
    bool is_bare = isalpha((unsigned char)*text) &&
                   !str_is_one_of(bytes, "null Null NULL true True TRUE false False FALSE "
                                         "yes Yes YES no No NO on On ON off Off OFF y Y n N");
    Buffer quoted = {.arena = arena};
    for (const char *at = text; *at; at++) {
        if (iscntrl((unsigned char)*at))
            return value_print(arena, &(Value){VALUE_TEXT, .text = bytes}).data;
        is_bare &= isalnum((unsigned char)*at) || strchr("_-./", *at);
        buffer_add(&quoted, *at == '\'' ? STR("''") : (Str){at, 1});
    }
    return is_bare ? text : format(arena, "'%s'", buffer_str(&quoted).data);
}

// NULL for none.
static const char *list(Arena *arena, Strings texts) {
    Buffer items = {.arena = arena};
    array_each (text, &texts)
        buffer_format(&items, "%s%s", items.size ? ", " : "", scalar(arena, *text));
    return texts.count ? format(arena, "[%s]", buffer_str(&items).data) : NULL;
}

static void add_comment(Buffer *out, const char *comment) {
    buffer_format(out, "\n# %s\n", comment);
}

// `key` has its indentation. `example` is YAML already, and NULL to leave an unset key out.
static void add_key(Buffer *out, const char *key, const char *value, const char *example) {
    if (value)
        buffer_format(out, "%s: %s\n", key, scalar(out->arena, value));
    else if (example)
        buffer_format(out, "# %s: %s\n", key, example);
}

static void add_section(Buffer *out, const char *key, bool is_set) {
    buffer_format(out, "%s%s:\n", is_set ? "" : "# ", key);
}

static void add_subject(Buffer *out, const Flags *flags) {
    bool is_set = flags->programs.count || flags->function || flags->command;
    add_comment(out, "What takes one input: a `program`, a `function` (FILE:NAME) or a `command`.");
    add_section(out, "subject", is_set);
    if (flags->programs.count > 1)
        buffer_format(out, "  program: %s\n", list(out->arena, flags->programs));
    else
        add_key(out, "  program", flags->programs.count ? flags->programs.items[0] : NULL,
                is_set ? NULL : "main.c");
    add_key(out, "  function", flags->function, NULL);
    add_key(out, "  command", flags->command, NULL);
    add_comment(out, "Its inputs and expected outputs, in files such as 1.in and 1.out.");
    add_key(out, "cases", flags->cases, "cases");
}

static void add_oracles(Buffer *out, const Flags *flags, const Diagnosis *diagnosis) {
    add_comment(out, "How outputs are compared: lines, tokens or exact.");
    add_key(out, "compare", flags->compare, "lines");
    add_comment(out, "Compare only what this pattern captures, so that prompts may differ.");
    add_key(out, "extract", flags->extract,
            scalar(out->arena, diagnosis->extract ? diagnosis->extract : "-?\\d+"));
    add_comment(out, "A version of the subject that is known to be right.");
    add_key(out, "reference", flags->reference, "solution.c");
    add_comment(out, "What its inputs look like, so that darn can try patches on new ones.");
    add_section(out, "inputs", flags->grammar || flags->examples.count);
    add_key(out, "  grammar", flags->grammar, NULL);
    add_key(out, "  fields", NULL, flags->grammar ? NULL : "{x: int, names: list(word)}");
    if (flags->examples.count)
        buffer_format(out, "  examples: %s\n", list(out->arena, flags->examples));
    add_comment(out, "What holds between its outputs; `darn relations --suggest` proposes some.");
    buffer_add_string(out, "# relations:\n#   - pattern: permute\n");
    add_key(out, "relation_order", flags->relation_order, NULL);
}

// One for each folder of the root, and one for each kind of file in the root itself.
static Strings source_patterns(Arena *arena, Strings paths) {
    Strings patterns = {0};
    Map seen = {0};
    array_each (path, &paths) {
        const char *slash = strchr(*path, '/');
        const char *pattern = slash ? format(arena, "%.*s/**", (int)(slash - *path), *path)
                                    : format(arena, "*%s", path_extension(*path));
        if (map_add(arena, &seen, str_of(pattern)))
            array_push(arena, &patterns, pattern);
    }
    return patterns;
}

static void add_project(Buffer *out, const Flags *flags, const Diagnosis *diagnosis) {
    const char *sources = list(out->arena, source_patterns(out->arena, diagnosis->editable));
    add_comment(out,
                "What a patch may change. By default: all but tests, vendored and generated code.");
    add_key(out, "sources", NULL, sources ? sources : "['src/**']");
    add_comment(out, "How the project is built and tested, where darn does not detect it.");
    add_section(out, "tests", flags->test_command);
    add_key(out, "  build", NULL, "make");
    add_key(out, "  command", flags->test_command, "./run-tests.sh");
    add_comment(out, "The seconds after which one test or case counts as hanging.");
    add_key(out, "timeout", NULL, "10");
}

Str config_template(Arena *arena, const Flags *flags, const Diagnosis *diagnosis) {
    Buffer out = {.arena = arena};
    buffer_format(&out,
                  "# Settings for darn. Every key is optional, and paths start from this file.\n"
                  "# Detected: %s. `darn doctor` shows more.\nversion: 1\n",
                  diagnosis->runner ? printable(arena, str_of(diagnosis->runner)) : "no tests");
    bool has_subject = flags->programs.count || flags->function || flags->command;
    if (!has_subject)
        add_project(&out, flags, diagnosis);
    add_subject(&out, flags);
    add_oracles(&out, flags, diagnosis);
    if (has_subject)
        add_project(&out, flags, diagnosis);
    return buffer_str(&out);
}
