// libclang's facts in the store: when they are used, and that they come back as they were.
#include "lang/c/c.h"
#include "os/file.h"
#include "support/repository.h"
#include "support/stored.h"

static const char code[] = "#include <stdio.h>\n#include \"shape.h\"\n"
                           "#define EACH(i) for (int i = 0; i < 2; i++)\n#define TWO 2\n"
                           "enum colour { RED, BLUE } colour = BLUE;\n"
                           "int area(const struct shape *shape, double scale[]) {\n"
                           "    int sum = (int)scale[0] + TWO;\n"
                           "    EACH(i) { sum += shape->next->side; }\n"
                           "#ifdef LOUD\n    printf(\"%d\", sum);\n#endif\n"
                           "    return sum * SIDES;\n}\n";

static Arena *arena;

static void put_header(const char *root, int sides) {
    folder_put(arena, root, "shape.h",
               format(arena, "#define SIDES %d\nstruct shape { int side; struct shape *next; };\n",
                      sides));
}

// It is compiled in two ways.
static ParseRequest lay_out(const char *root) {
    static const char *loud[] = {"-DLOUD"};
    static Compilation compilations[] = {{{0}}, {{loud, 1}}};
    setenv("DARN_CACHE", path_join(arena, root, ".cache"), 1);
    folder_put(arena, root, "area.c", code);
    put_header(root, 4);
    return (ParseRequest){root, {"area.c", str_of(code)}, {compilations, COUNT_OF(compilations)}};
}

static const Unit *parse(ParseRequest request) {
    const Unit *unit;
    assert_ok(language_parse(arena, &request, &unit));
    return unit;
}

static int64_t sides_in(ParseRequest request) {
    return unit_lookup(parse(request), STR("SIDES"), sizeof code - 4)->value.integer;
}

// It rises with each write, since another entry is written first.
static int last_entry(void) {
    Store store = store_of_user(arena);
    int id = stored_query(store, "SELECT max(id) FROM entries WHERE kind = 'facts'");
    store_put(store, (StoreKey){"test", (uint64_t)id}, (Strs){&STR("later"), 1});
    return id;
}

static void describe_type(Buffer *out, const Type *type, int depth) {
    if (!type || depth == 0)
        return;
    buffer_format(out, "(%d %s %d %d %d", type->kind, type->name, (int)type->size,
                  type->is_unsigned, type->is_constant);
    describe_type(out, type->target, depth - 1);
    array_each (member, &type->members) {
        buffer_format(out, " %.*s@%d", STR_ARG((*member)->name), (int)(*member)->offset);
        describe_type(out, (*member)->type, depth - 1);
    }
    buffer_add_byte(out, ')');
}

static const char *describe(const Unit *unit) {
    Buffer out = {.arena = arena};
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    array_each (node, &nodes) {
        buffer_format(&out, "%d %u-%u %x ", (*node)->kind, (*node)->span.start, (*node)->span.end,
                      (*node)->flags);
        describe_type(&out, (*node)->type, 3);
    }
    array_each (each, &unit->symbols) {
        const Symbol *symbol = *each;
        buffer_format(&out, "\n%.*s %u-%u %d %d %d %d", STR_ARG(symbol->name), symbol->scope.start,
                      symbol->scope.end, symbol->is_local, symbol->is_parameter,
                      (int)symbol->value.integer, symbol->family != NULL);
        describe_type(&out, symbol->type, 3);
    }
    return buffer_str(&out).data;
}

static void stored_facts_give_the_same_unit(void **state) {
    ParseRequest request = lay_out(*state);
    const char *parsed = describe(parse(request));
    int entry = last_entry();
    assert_int_not_equal(entry, 0);
    assert_string_equal(describe(parse(request)), parsed);
    assert_int_equal(last_entry(), entry);
}

static void they_follow_headers_and_flags(void **state) {
    ParseRequest request = lay_out(*state);
    assert_int_equal(sides_in(request), 4);
    put_header(*state, 5);
    assert_int_equal(sides_in(request), 5);
    Source laid = {"shape.h",
                   STR("#define SIDES 6\nstruct shape { int side; struct shape *next; };")};
    request.overlay = (Sources){&laid, 1};
    assert_int_equal(sides_in(request), 6);
    request.overlay = (Sources){0};
    assert_int_equal(sides_in(request), 5);
    assert_non_null(unit_lookup(parse(request), STR("printf"), sizeof code - 40));
    request.compilations.count = 1;
    assert_null(unit_lookup(parse(request), STR("printf"), sizeof code - 40));
}

static void generated_headers_may_move(void **state) {
    ParseRequest request = lay_out(path_join(arena, *state, "project"));
    file_remove(path_join(arena, request.root, "shape.h"));
    const int sides[] = {4, 4, 5};
    int entries[COUNT_OF(sides)];
    for (size_t run = 0; run < COUNT_OF(sides); run++) {
        const char *generated = format(arena, "%s/generated-%zu", (char *)*state, run);
        put_header(generated, sides[run]);
        Compilation compilation = {STRINGS("-iquote", generated)};
        request.compilations = (Compilations){&compilation, 1};
        assert_int_equal(sides_in(request), sides[run]);
        entries[run] = last_entry();
    }
    assert_int_not_equal(entries[0], 0);
    assert_int_equal(entries[1], entries[0]);
    assert_int_not_equal(entries[2], entries[0]);
}

static void a_file_with_errors_or_edits_is_not_kept(void **state) {
    ParseRequest request = lay_out(*state);
    ParseRequest edited = request;
    edited.source.bytes = str_replace(arena, str_of(code), STR("+ TWO"), STR("- TWO"));
    parse(edited);
    file_remove(path_join(arena, *state, "shape.h"));
    parse(request);
    assert_int_equal(stored_entries(store_of_user(arena), "facts"), 0);
}

static void cut_facts_are_refused(void **state) {
    ParseRequest request = lay_out(*state);
    CFacts facts;
    assert_ok(facts_read(arena, &request, &facts, &(CIncludes){0}));
    Str bytes = facts_pack(arena, request.source.bytes, &facts);
    assert_true(facts_unpack(arena, bytes, sizeof code - 1, &facts));
    assert_false(facts_unpack(arena, bytes, sizeof code / 2, &facts));
    Arena *scratch = arena_new();
    for (size_t size = 0; size < bytes.size; size += 7) {
        arena_reset(scratch);
        assert_false(facts_unpack(scratch, str_head(bytes, size), sizeof code - 1, &facts));
    }
    arena_free(scratch);
}

int main(void) {
    arena = arena_new();
    const struct CMUnitTest tests[] = {
        test_in_folder(stored_facts_give_the_same_unit),
        test_in_folder(they_follow_headers_and_flags),
        test_in_folder(generated_headers_may_move),
        test_in_folder(a_file_with_errors_or_edits_is_not_kept),
        test_in_folder(cut_facts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
