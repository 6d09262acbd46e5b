#include "cli/batch/stamp.h"

#include "os/file.h"
#include "project/cases.h"
#include "project/census.h"

#include <string.h>

// A larger file is data, and counts by its size alone.
enum { LARGEST_FILE = 16 << 20 };

static uint64_t with_text(uint64_t hash, const char *text) {
    return str_hash(str_of(text ? text : ""), hash);
}

static uint64_t with_texts(uint64_t hash, Strings texts) {
    array_each (text, &texts)
        hash = with_text(hash, *text);
    return with_text(hash, NULL);
}

uint64_t stamp_of_list(Strings paths) {
    return with_texts(0, paths);
}

uint64_t stamp_of_flags(const Options *options) {
    const Flags *flags = &options->flags;
    const char *texts[] = {flags->function, flags->command,      flags->compare,
                           flags->extract,  flags->test_command, flags->relation_order,
                           getenv("CC"),    getenv("CFLAGS")};
    const uint64_t numbers[] = {options->seed,    options->top,         options->edits,
                                options->apply,   options->first,       options->no_vetting,
                                options->plain,   options->no_sharing,  options->hint,
                                flags->sanitizes, flags->programs.count};
    uint64_t hash = with_texts(str_hash(KEY_OF(numbers), 0), (Strings){texts, COUNT_OF(texts)});
    return with_texts(with_texts(hash, flags->test_patterns), flags->examples);
}

static uint64_t with_file(uint64_t hash, const char *path) {
    if (!path)
        return with_text(hash, NULL);
    Arena *scratch = arena_new();
    FileFacts facts = {0};
    Str bytes = {0};
    if (!path_resolve(scratch, path, &path))
        facts = file_facts(path);
    if (!facts.is_regular || file_read(scratch, path, LARGEST_FILE, &bytes))
        bytes = KEY_OF(facts.size);
    hash = str_hash(bytes, hash);
    arena_free(scratch);
    return hash;
}

static uint64_t with_cases(Arena *arena, uint64_t hash, const char *folder) {
    Cases cases = {0};
    if (!folder || cases_load_inputs(arena, folder, &cases))
        return hash;
    array_each (item, &cases) {
        int status[] = {item->lacks_output, item->has_status, item->status};
        hash = str_hash(item->input, with_text(hash, item->name));
        hash = str_hash(KEY_OF(status), str_hash(item->expected, hash));
    }
    return hash;
}

static uint64_t with_project(Arena *arena, uint64_t hash, const char *root, Strings outputs) {
    Census census = census_take(arena, &(Config){root}, (Strings){0});
    array_each (file, &census.files) {
        const char *path = path_join(arena, root, file->path);
        bool is_output = false;
        array_each (output, &outputs)
            is_output |= strcmp(*output, path) == 0;
        if (!is_output)
            hash = with_file(with_text(hash, file->path), path);
    }
    return hash;
}

uint64_t stamp_of_path(const Config *config, bool is_folder, Strings outputs) {
    Arena *arena = arena_new();
    uint64_t hash = is_folder ? with_project(arena, 0, config->root, outputs) : 0;
    array_each (program, &config->programs)
        hash = with_file(hash, path_join(arena, config->root, *program));
    hash = with_file(with_file(with_file(hash, config->file), config->reference), config->grammar);
    hash = with_cases(arena, hash, config->cases);
    arena_free(arena);
    return hash;
}
