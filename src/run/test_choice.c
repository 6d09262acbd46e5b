#include "run/test_choice.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/snapshot.h"
#include "run/environment.h"

// It holds three fields for each test, which each end in a NUL.
static const char noted_failures[] = "failures";
static const char noted_count[] = "count";
enum { MOST_NOTED_BYTES = 8 << 10, COUNT_STEP = 16 };

// An installer replaces a package's whole folder. Tools keep their caches in hidden ones.
static uint64_t hash_packages(Arena *arena, const char *folder, uint64_t hash) {
    Strings names = folder_names(arena, folder);
    array_each (name, &names) {
        FileFacts facts = file_facts(path_join(arena, folder, *name));
        if (!facts.is_folder || (**name != '.' && !language_is_cache_folder(str_of(*name))))
            hash = snapshot_hash_facts(facts, true, str_hash(str_of(*name), hash));
    }
    return hash;
}

uint64_t test_choice_hash_surroundings(const Target *target) {
    const TestChooser *chooser = target->runner->chooser;
    Arena *arena = arena_new();
    Strings paths =
        chooser && chooser->installation ? chooser->installation(arena, target) : (Strings){0};
    uint64_t hash = environment_hash(0);
    array_each (path, &paths) {
        const char *real = path_resolve_start(arena, path_join(arena, target->config->root, *path));
        const char *own = path_beneath(target->config->root, real);
        if (!file_is_folder(real))
            hash = snapshot_hash_facts(file_facts(real), false, hash);
        else if (!own || snapshot_lies_in_packages(format(arena, "%s/.", own)))
            hash = hash_packages(arena, real, hash);
    }
    arena_free(arena);
    return hash;
}

Str test_choice_read(Arena *arena, const char *folder, const char *path) {
    return file_facts(path_join(arena, folder, path)).is_regular ? file_text(arena, folder, path)
                                                                 : STR("");
}

void test_choice_note_failure(Arena *arena, const Box *box, TestName test) {
    Buffer text = {.arena = arena};
    if (file_facts(path_join(arena, box_shelf(box), noted_failures)).size > MOST_NOTED_BYTES)
        return;
    buffer_add(&text, test_choice_read(arena, box_shelf(box), noted_failures));
    buffer_add(&text, strings_with_nuls(arena, STRINGS(test.name ? test.name : "",
                                                       test.file ? test.file : "",
                                                       test.title ? test.title : "")));
    if (shelf_write(arena, box, noted_failures, buffer_str(&text)))
        return; // it only orders the work
}

static const char *field_or_null(Arena *arena, Str field) {
    return field.size ? str_terminated(arena, field) : NULL;
}

TestNames test_choice_noted_failures(Arena *arena, const Target *target, const Box *box) {
    (void)target;
    TestNames tests = {0};
    Str rest = test_choice_read(arena, box_shelf(box), noted_failures);
    for (Str name, file, title; str_next(&rest, '\0', &name) && str_next(&rest, '\0', &file) &&
                                str_next(&rest, '\0', &title);)
        array_push(arena, &tests,
                   (TestName){field_or_null(arena, name), field_or_null(arena, file),
                              field_or_null(arena, title)});
    return tests;
}

void test_choice_note_count(Arena *arena, const Box *box, size_t count) {
    if (count % COUNT_STEP == 1 &&
        shelf_write(arena, box, noted_count, str_of(format(arena, "%zu", count))))
        return; // it only orders the work
}

size_t test_choice_noted_count(const Box *box) {
    Arena *arena = arena_new();
    size_t count = strtoul(test_choice_read(arena, box_shelf(box), noted_count).data, NULL, 10);
    arena_free(arena);
    return count;
}

Str test_choice_topic(const char *path) {
    static const char *const starts[] = {"test_", "test-", "check_"};
    static const char *const ends[] = {"_test", "-test", "_tests", "_spec"};
    Str topic = str_before(str_of(path_name(path)), ".");
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        str_skip(&topic, starts[i]);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (str_ends_with(topic, str_of(ends[i])))
            topic.size -= str_of(ends[i]).size;
    return str_is_one_of(topic, "test tests") ? STR("") : topic;
}
