// Uses are found by name alone, so two things with one name err toward "not covered".
#include "engine/change/covered.h"

#include "lang/language.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const ChangeParts *parts;
    const ComparedCode *compared;
    Map outlines; // of files that did not change, by path
    Map followed; // the names whose uses have been looked at
    bool has_met_compared;
} UseSearch;

static Str key_of(Arena *arena, const char *path, const char *name) {
    return str_of(format(arena, "%s\n%s", path, name ? name : ""));
}

void compared_add(Arena *arena, ComparedCode *compared, const char *path, const char *name) {
    map_add(arena, &compared->functions, key_of(arena, path, name));
}

void compared_add_file(Arena *arena, ComparedCode *compared, const char *path) {
    map_add(arena, &compared->files, str_of(path));
    compared_add(arena, compared, path, NULL);
}

bool subject_names_file(const Config *config, const char *path) {
    return strings_contain(config->programs, path) ||
           (config->command && strstr(config->command, path));
}

static bool is_compared(const UseSearch *search, const char *path, const Definition *definition) {
    return (definition->kind == DEFINITION_FUNCTION || definition->kind == DEFINITION_OTHER) &&
           map_get(&search->compared->functions, key_of(search->arena, path, definition->name));
}

static bool is_added(const UseSearch *search, const Definition *definition) {
    array_each (code, &search->parts->code)
        array_each (change, &code->changes)
            if (change->after == definition)
                return !change->before;
    return false;
}

static const Outline *outline_for(UseSearch *search, Source source) {
    array_each (code, &search->parts->code)
        if (strcmp(code->path, source.path) == 0)
            return &code->after;
    Outline *outline = map_get(&search->outlines, str_of(source.path));
    if (!outline) {
        outline = NEW(search->arena, Outline);
        *outline = outline_of_code(search->arena, source);
        map_put(search->arena, &search->outlines, str_of(source.path), outline);
    }
    return outline;
}

static bool stays_within(UseSearch *search, const Outline *outline, const Definition *definition);

// Whether all that uses a name in one file was compared, or only hands it on to what was.
static bool uses_stay_within(UseSearch *search, const Outline *outline, Str word) {
    const char *path = outline->source.path;
    if (!map_add(search->arena, &search->followed,
                 key_of(search->arena, path, str_terminated(search->arena, word))))
        return true;
    array_each (renaming, &outline->renamings)
        if (str_equal(renaming->original, word) &&
            !uses_stay_within(search, outline, renaming->alias))
            return false;
    array_each (user, &outline->definitions)
        if (user->kind != DEFINITION_IMPORT && user->kind != DEFINITION_TEST &&
            strs_contain(user->mentions, word) && !stays_within(search, outline, user))
            return false;
    return true;
}

// Only a changed file can name something new, unless that is a method, which may override another.
static bool name_stays_within(UseSearch *search, const Definition *definition, Str word) {
    if (is_added(search, definition) && !definition->is_member) {
        array_each (code, &search->parts->code)
            if (!uses_stay_within(search, &code->after, word))
                return false;
        return true;
    }
    Sources files = parts_files_with(search->arena, search->parts, word);
    array_each (file, &files)
        if (!uses_stay_within(search, outline_for(search, *file), word))
            return false;
    return true;
}

// Whether a change of this definition can show only in what was compared.
static bool stays_within(UseSearch *search, const Outline *outline, const Definition *definition) {
    if (is_compared(search, outline->source.path, definition))
        return search->has_met_compared = true;
    if (definition->kind != DEFINITION_VALUE &&
        !(definition->kind == DEFINITION_FUNCTION && is_added(search, definition)))
        return false;
    array_each (word, &definition->also_defines)
        if (!name_stays_within(search, definition, *word))
            return false;
    return name_stays_within(search, definition, definition->word);
}

// Taking it out of a list of exports is a part of its own.
static bool was_private(const Definition *definition) {
    return definition->is_private && (definition->kind != DEFINITION_VALUE || definition->is_inert);
}

static bool is_unused(UseSearch *search, Str word) {
    Sources files = parts_files_with(search->arena, search->parts, word);
    array_each (file, &files)
        array_each (user, &outline_for(search, *file)->definitions)
            if (strs_contain(user->mentions, word))
                return false;
    return true;
}

// The module that an import takes its names from, where it says so apart from them.
static Str origin_of(const Outline *outline, const Definition *import) {
    Str text = span_text(outline->source.bytes, import->span);
    array_each (module, &outline->imports)
        if ((uintptr_t)module->data - (uintptr_t)text.data < text.size)
            return *module;
    return STR("");
}

static bool imports_alike(const Outline *outline, Str origin, Str word) {
    array_each (import, &outline->definitions)
        if (import->kind == DEFINITION_IMPORT && strs_contain(import->mentions, word) &&
            str_equal(origin_of(outline, import), origin))
            return true;
    return false;
}

static bool defines(const Outline *outline, Str word) {
    array_each (definition, &outline->definitions)
        if (!definition->is_member && str_equal(definition->word, word))
            return true;
    return false;
}

static bool has_moved_here(const UseSearch *search, const CodeChange *code, Str word) {
    return defines(&code->before, word) && !defines(&code->after, word) &&
           map_get(&search->compared->functions,
                   key_of(search->arena, code->path, str_terminated(search->arena, word)));
}

// Follows the names that the import binds, and that the file's other version binds otherwise.
static bool import_stays_within(UseSearch *search, const CodeChange *code, const Definition *import,
                                bool is_new) {
    const Outline *own = is_new ? &code->after : &code->before;
    const Outline *other = is_new ? &code->before : &code->after;
    const char *importers = language_of(code->path)->idioms.importers;
    if (is_new && import->is_inert)
        return search->has_met_compared = true;
    array_each (word, &import->mentions) {
        if (imports_alike(other, origin_of(own, import), *word) || str_is_one_of(*word, importers))
            continue;
        bool has_moved = is_new && has_moved_here(search, code, *word);
        search->has_met_compared |= has_moved;
        if (!has_moved &&
            ((!is_new && defines(own, *word)) || !uses_stay_within(search, own, *word)))
            return false;
    }
    return import->mentions.count > 0;
}

// One that only moved or was written otherwise binds the same names, but their order may matter.
static bool is_import_covered(UseSearch *search, const CodeChange *code, DefinitionChange change) {
    if (change.after && !import_stays_within(search, code, change.after, true))
        return false;
    search->followed = (Map){0};
    return (!change.before || import_stays_within(search, code, change.before, false)) &&
           search->has_met_compared;
}

static bool is_covered(UseSearch *search, const CodeChange *code, DefinitionChange change) {
    const Definition *definition = definition_changed(change);
    search->followed = (Map){0};
    search->has_met_compared = false;
    if (definition->kind == DEFINITION_TEST || is_compared(search, code->path, definition))
        return true;
    if (definition->kind == DEFINITION_FUNCTION && change.before && change.after)
        return false;
    if (map_get(&search->compared->files, str_of(code->path)))
        return true;
    if (definition->kind == DEFINITION_IMPORT)
        return is_import_covered(search, code, change);
    if (!change.after)
        return definition->kind != DEFINITION_OTHER && was_private(definition) &&
               is_unused(search, definition->word);
    return stays_within(search, &code->after, definition) && search->has_met_compared;
}

Strings parts_not_covered(Arena *arena, const ChangeParts *parts, const ComparedCode *compared) {
    UseSearch search = {arena, parts, compared};
    Strings names = {0};
    array_each (code, &parts->code) {
        array_each (change, &code->changes) {
            if (is_covered(&search, code, *change))
                continue;
            const char *place = part_place(arena, change->after ? &code->after : &code->before,
                                           definition_changed(*change));
            array_push(arena, &names,
                       change->after ? place : format(arena, "the removal of %s", place));
        }
    }
    array_each (name, &parts->files)
        if (!map_get(&compared->files, str_of(*name)))
            array_push(arena, &names, *name);
    return names;
}
