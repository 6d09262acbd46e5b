#include "project/guess.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/cases.h"
#include "project/sources.h"
#include "text/regex.h"

#include <string.h>

static const char *find_cases(Arena *arena, const char *root) {
    Str names = STR("cases tests/cases tests test testcases test_cases samples examples data");
    for (Str name; str_next(&names, ' ', &name);) {
        const char *folder = str_terminated(arena, name);
        Cases cases;
        if (!cases_load(arena, path_join(arena, root, folder), &cases))
            return folder;
    }
    return NULL;
}

static size_t count_mains(Arena *arena, const char *root, Strings paths) {
    size_t count = 0;
    array_each (path, &paths)
        count +=
            regex_captures(arena, "^[\\w \\t]*\\bmain\\s*\\(", file_text(arena, root, *path)).size >
            0;
    return count;
}

static Strings find_program(Arena *arena, const char *root, const char *reference) {
    Strings all = sources_find(arena, &(Config){root}, ".c .py .js .cjs .mjs .ts .cts .mts");
    Strings own = {0};
    bool is_all_c = true;
    array_each (path, &all) {
        if (!reference || strcmp(*path, reference) != 0) {
            array_push(arena, &own, *path);
            is_all_c &= strcmp(path_extension(*path), ".c") == 0;
        }
    }
    return (is_all_c ? count_mains(arena, root, own) : own.count) == 1 ? own : (Strings){0};
}

void guess_subject(Arena *arena, const char *root, Flags *flags) {
    const char *cases = flags->cases ? flags->cases : find_cases(arena, root);
    bool has_subject = flags->programs.count || flags->function || flags->command;
    if (cases && !has_subject)
        flags->programs =
            flags->files.count ? flags->files : find_program(arena, root, flags->reference);
    if (has_subject || flags->programs.count)
        flags->cases = cases;
}

Strings guess_compiler_flags(Arena *arena, const char *root) {
    Strings headers =
        sources_find_with_generated(arena, root, language_c.modules.header_extensions);
    Strings flags = {0};
    Map seen = {0};
    array_push(arena, &flags, "-I.");
    array_each (header, &headers) {
        const char *flag = format(arena, "-I%s", path_folder(arena, *header));
        if (map_add(arena, &seen, str_of(flag)))
            array_push(arena, &flags, flag);
    }
    return flags;
}
