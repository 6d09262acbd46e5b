#include "engine/fix/test_sources.h"

#include "lang/language.h"
#include "lang/outline/outline.h"
#include "os/file.h"
#include "project/sources.h"

#include <string.h>

enum {
    LARGEST_FILE = 1 << 20,
    MOST_CHANGED_FILES = 40,
    MOST_CHANGES = 24, // definitions that are followed
    MOST_HOPS = 4,     // from one of them to a test
    MOST_NAMES = 24,   // that are followed on the way
    MOST_TESTS = 200,  // that are sought for it
};

// A test that names one of these waits, or stands for a great many.
static const char slow_words[] =
    "sleep setTimeout slow given itertools product permutations combinations";

struct TestSource {
    const char *path;
    bool is_test;
    uint64_t size;
    Str text;               // its data is NULL until it is read
    const Outline *outline; // NULL until it is needed
};

typedef struct {
    TestSource *file;
    const Definition *definition;
} SourceDefinition;

typedef Array(SourceDefinition) SourceDefinitions;

static TestSource *file_at(TestSources *sources, const char *path) {
    TestSource *file = map_get(&sources->by_path, str_of(path));
    FileFacts facts =
        file ? (FileFacts){0} : file_facts(path_join(sources->arena, sources->root, path));
    if (!facts.is_regular || facts.size > LARGEST_FILE || !language_of(path))
        return file;
    file = NEW(sources->arena, TestSource);
    *file = (TestSource){path, sources_is_test(path), facts.size};
    map_put(sources->arena, &sources->by_path, str_of(path), file);
    return file;
}

static void list_files(TestSources *sources) {
    if (sources->is_listed)
        return;
    sources->is_listed = true;
    Strings paths =
        sources_find_all(sources->arena, sources->root, language_extensions(sources->arena));
    array_each (path, &paths)
        if (file_at(sources, *path))
            array_push(sources->arena, &sources->files, file_at(sources, *path));
}

static Str text_of(const TestSources *sources, TestSource *file) {
    if (!file->text.data)
        file->text = file_text(sources->arena, sources->root, file->path);
    return file->text;
}

static const Outline *outline_for(const TestSources *sources, TestSource *file) {
    if (!file->outline) {
        Outline outline = outline_of(sources->arena, (Source){file->path, text_of(sources, file)});
        file->outline = arena_copy(sources->arena, &outline, sizeof outline);
    }
    return file->outline;
}

uint64_t test_sources_size(TestSources *sources) {
    uint64_t size = 0;
    list_files(sources);
    array_each (file, &sources->files)
        size += (*file)->is_test ? (*file)->size : 0;
    return size;
}

static bool is_test(SourceDefinition place) {
    const Definition *definition = place.definition;
    return definition->kind == DEFINITION_TEST ||
           (place.file->is_test && definition->kind == DEFINITION_FUNCTION &&
            str_starts_with(definition->word, STR("test")));
}

static bool seems_slow(SourceDefinition place) {
    array_each (name, &place.definition->mentions)
        if (str_is_one_of(*name, slow_words))
            return true;
    return false;
}

static TestName name_of(Arena *arena, SourceDefinition place) {
    const Definition *test = place.definition;
    return (TestName){.file = place.file->path,
                      .title = test->kind == DEFINITION_TEST ? str_terminated(arena, test->word)
                                                             : test->name};
}

// With `only_tests`, only those of test files. A definition that was removed is left out.
static SourceDefinitions changed_definitions(TestSources *sources, FileChanges changes,
                                             bool only_tests) {
    Arena *arena = sources->arena;
    SourceDefinitions places = {0};
    size_t files = 0;
    array_each (change, &changes) {
        TestSource *file = change->new_path ? file_at(sources, change->new_path) : NULL;
        if (!file || (only_tests && !file->is_test) || files++ >= MOST_CHANGED_FILES)
            continue;
        Outline before =
            outline_of(arena, (Source){file->path, change->before.data ? change->before : STR("")});
        DefinitionChanges found = outline_changes(arena, &before, outline_for(sources, file));
        array_each (each, &found)
            if (each->after)
                array_push(arena, &places, (SourceDefinition){file, each->after});
    }
    return places;
}

TestNames test_sources_changed(TestSources *sources, FileChanges changes) {
    Arena *arena = sources->arena;
    SourceDefinitions places = changed_definitions(sources, changes, true);
    TestNames tests = {0};
    Map files = {0};
    array_each (place, &places) {
        if (!is_test(*place))
            continue;
        array_push(arena, &tests, name_of(arena, *place));
        map_add(arena, &files, str_of(place->file->path));
    }
    array_each (place, &places)
        if (map_add(arena, &files, str_of(place->file->path)))
            array_push(arena, &tests, (TestName){.file = place->file->path});
    return tests;
}

// Making an object calls its constructor. Empty for a definition that has no name.
static Str word_for(SourceDefinition place) {
    const Definition *definition = place.definition;
    const char *dot = definition->name ? strrchr(definition->name, '.') : NULL;
    if (dot && str_is_one_of(definition->word, language_of(place.file->path)->idioms.constructors))
        return (Str){definition->name, (size_t)(dot - definition->name)};
    if (str_is(definition->word, "default"))
        return test_choice_topic(place.file->path);
    return definition->name ? definition->word : STR("");
}

static const SourceDefinitions *users_of(TestSources *sources, Str word) {
    SourceDefinitions *users = map_get(&sources->users, word);
    if (users)
        return users;
    map_put(sources->arena, &sources->users, word, users = NEW(sources->arena, SourceDefinitions));
    array_each (file, &sources->files) {
        if (!str_contains(text_of(sources, *file), word))
            continue;
        const Outline *outline = outline_for(sources, *file);
        array_each (definition, &outline->definitions)
            if (definition->kind != DEFINITION_IMPORT && strs_contain(definition->mentions, word))
                array_push(sources->arena, users, (SourceDefinition){*file, definition});
    }
    return users;
}

static bool is_named_for(const TestSource *tests, const TestSource *code) {
    Str topic = test_choice_topic(code->path);
    return tests->is_test && topic.size && str_equal(test_choice_topic(tests->path), topic);
}

// What was found from one changed definition.
typedef struct {
    SourceDefinition start;
    Strs words; // the closest first
    TestNames tests;
    TestNames *last; // tests that seem slow, and files in which no single test is to blame
} NameTrail;

static void take_user(Arena *arena, NameTrail *trail, SourceDefinition user) {
    Str word = word_for(user);
    if (is_test(user)) {
        array_push(arena, seems_slow(user) ? trail->last : &trail->tests, name_of(arena, user));
        return;
    }
    if (user.file->is_test)
        array_push(arena, trail->last, (TestName){.file = user.file->path});
    if (word.size && trail->words.count < MOST_NAMES && !strs_contain(trail->words, word))
        array_push(arena, &trail->words, word);
}

static void follow_names(TestSources *sources, NameTrail *trail) {
    size_t at = 0;
    for (size_t hop = 0; hop < MOST_HOPS && trail->tests.count < MOST_TESTS; hop++) {
        size_t end = trail->words.count;
        for (int is_alike = 1; is_alike >= 0; is_alike--) {
            for (size_t i = at; i < end; i++) {
                const SourceDefinitions *users = users_of(sources, trail->words.items[i]);
                array_each (user, users)
                    if (is_named_for(user->file, trail->start.file) == is_alike)
                        take_user(sources->arena, trail, *user);
            }
        }
        at = end;
    }
}

static void add_named_for(const TestSources *sources, const TestSource *code, TestNames *tests) {
    array_each (file, &sources->files)
        if (is_named_for(*file, code))
            array_push(sources->arena, tests, (TestName){.file = (*file)->path});
}

TestNames test_sources_reaching(TestSources *sources, FileChanges changes) {
    Arena *arena = sources->arena;
    SourceDefinitions places = changed_definitions(sources, changes, false);
    Array(NameTrail) trails = {0};
    TestNames alike = {0};
    TestNames last = {0};
    size_t longest = 0;
    array_each (place, &places) {
        list_files(sources);
        if (place == places.items || place->file != place[-1].file)
            add_named_for(sources, place->file, &alike);
        if (is_test(*place) || word_for(*place).size == 0 || trails.count == MOST_CHANGES)
            continue;
        NameTrail trail = {*place, .last = &last};
        array_push(arena, &trail.words, word_for(*place));
        follow_names(sources, &trail);
        array_push(arena, &trails, trail);
        longest = MAX(longest, trail.tests.count);
    }
    TestNames tests = {0};
    for (size_t rank = 0; rank < MIN(longest, MOST_TESTS); rank++)
        array_each (trail, &trails)
            if (rank < trail->tests.count)
                array_push(arena, &tests, trail->tests.items[rank]);
    array_append(arena, &tests, last);
    array_append(arena, &tests, alike);
    return tests;
}

TestNames test_names_outwards(Arena *arena, TestNames tests, size_t start) {
    TestNames sorted = {0};
    for (size_t step = 0; sorted.count < tests.count; step++) {
        if (step < start)
            array_push(arena, &sorted, tests.items[start - step - 1]);
        if (start + step < tests.count)
            array_push(arena, &sorted, tests.items[start + step]);
    }
    return sorted;
}

TestNames test_sources_neighbours(TestSources *sources, TestName test) {
    Arena *arena = sources->arena;
    TestSource *file = file_at(sources, test.file);
    TestNames others = {0};
    if (!file)
        return others;
    const Outline *outline = outline_for(sources, file);
    size_t own = SIZE_MAX;
    array_each (definition, &outline->definitions) {
        SourceDefinition place = {file, definition};
        if (!is_test(place))
            continue;
        TestName other = name_of(arena, place);
        if (test.title && str_ends_with(str_of(test.title), str_of(other.title)))
            own = others.count;
        else if (!seems_slow(place))
            array_push(arena, &others, other);
    }
    return test_names_outwards(arena, others, MIN(own, others.count));
}
