#include "run/runners/c/function.h"

#include "call.h"
#include "lang/c/layouts.h"
#include "lang/c/types.h"
#include "lang/language.h"
#include "os/file.h"

#include <string.h>

struct CFunction {
    const Config *config;
    const Type *type;
};

// As runtime/c/call.h has them. The driver follows the user's file, so it includes nothing that
// could clash, and takes back the keywords that contest programs like to redefine.
static const char prelude[] = "#pragma GCC system_header\n"
                              "#undef int\n#undef long\n#undef double\n#undef char\n"
                              "#ifndef darn_hooked\n%s#endif\n"
                              "void darn_call_begin(const struct darn_function *, void *const *);\n"
                              "void darn_call_put_value(void *);\n"
                              "void darn_call_put_real(double, int);\n"
                              "void darn_call_put_character(char);\n"
                              "void darn_call_put_arguments(void);\n";

static const char type_hint[] =
    "darn passes numbers, booleans, characters, strings, structs, and arrays of these or pointers "
    "to them; call the function from a small program, and make that the subject";

// Signed and unsigned chars are small numbers.
static bool is_character(const Type *type) {
    return type_equal(type, &c_char);
}

static Error *check_types(Arena *arena, const char *name, const Type *type) {
    if (type->members.count > CALL_MAX_ARGUMENTS)
        return error_new(arena, ERROR_INPUT, type_hint, "%s has more than %d parameters", name,
                         CALL_MAX_ARGUMENTS);
    for (size_t i = 0; i < type->members.count; i++) {
        const Type *parameter = type->members.items[i]->type;
        if (!c_can_build(parameter))
            return error_new(arena, ERROR_INPUT, type_hint,
                             "parameter %zu of %s has the type `%s`, which darn cannot pass", i + 1,
                             name, parameter->name);
    }
    if (type->target->kind == TYPE_VOID || c_can_build(type->target))
        return NULL;
    return error_new(arena, ERROR_INPUT, type_hint,
                     "%s returns the type `%s`, which darn cannot compare", name,
                     type->target->name);
}

static Error *no_such_function(Arena *arena, const Config *config, const Unit *unit) {
    enum { MOST_LISTED = 12 };
    Buffer names = {.arena = arena};
    for (size_t i = 0, listed = 0; i < unit->root->count && listed < MOST_LISTED; i++)
        if (unit->root->kids[i]->kind == NODE_FUNCTION)
            buffer_format(&names, "%s%.*s", listed++ ? ", " : "name one of its functions: ",
                          STR_ARG(unit->root->kids[i]->symbol->name));
    return error_new(arena, ERROR_INPUT,
                     names.size ? buffer_str(&names).data : "name the file that defines it",
                     "%s has no function %s", config->function_file, config->function_name);
}

// `files` are laid over the project. `*type` is NULL when there is no such function.
static Error *find_type(Arena *arena, const Target *target, Sources files, const Unit **unit,
                        const Type **type) {
    const Config *config = target->config;
    Source source = {config->function_file};
    TRY(file_read(arena, path_join(arena, config->root, config->function_file), SOURCE_SIZE_LIMIT,
                  &source.bytes));
    array_each (file, &files)
        source = strcmp(file->path, source.path) == 0 && file->bytes.data ? *file : source;
    TRY(target_parse(arena, target, source, files, unit));
    *type = NULL;
    array_each (symbol, &(*unit)->symbols)
        if (!*type && (*symbol)->type->kind == TYPE_FUNCTION && (*symbol)->declaration.end &&
            str_is((*symbol)->name, config->function_name))
            *type = (*symbol)->type;
    return NULL;
}

Error *c_function_find(Arena *arena, const Target *target, const CFunction **function) {
    const Unit *unit;
    const Type *type;
    TRY(find_type(arena, target, (Sources){0}, &unit, &type));
    if (!type)
        return no_such_function(arena, target->config, unit);
    *function = arena_copy(arena, &(CFunction){target->config, type}, sizeof(CFunction));
    return check_types(arena, target->config->function_name, type);
}

// A parameter takes any integer, since an edit may widen it.
static bool is_number_for(const Value *given, const Type *type, bool is_parameter) {
    if (type->kind == TYPE_REAL)
        return value_number(given, &(double){0});
    if (given->kind == VALUE_TEXT)
        return type->kind == TYPE_INTEGER && given->text.size == 1;
    WireValue stored = {WIRE_INT64, .integer = given->integer};
    if (!is_parameter && c_scalar(type))
        term_convert(&stored, c_scalar(type));
    return (given->kind == VALUE_INTEGER || given->kind == VALUE_BOOLEAN) &&
           stored.integer == given->integer;
}

static bool fits(const Value *given, const Type *type, bool is_parameter);

// A member that is left out is zero.
static bool is_record_for(const Value *given, const Type *type) {
    size_t known = 0;
    array_each (member, &type->members) {
        const Value *item = value_member(given, (*member)->name);
        known += item && fits(item, (*member)->type, false);
    }
    return given->kind == VALUE_MAP && c_can_build(type) && known == given->items.count;
}

static bool fits(const Value *given, const Type *type, bool is_parameter) {
    if (!type_is_address(type))
        return type->kind == TYPE_RECORD ? is_record_for(given, type)
                                         : is_number_for(given, type, is_parameter);
    bool is_pointer = type->kind == TYPE_POINTER || is_parameter;
    size_t most = is_pointer || !type->target->size ? SIZE_MAX : type->size / type->target->size;
    if (given->kind == VALUE_TEXT)
        return type_is_character(type->target) && given->text.size <= most;
    if (given->kind != VALUE_LIST)
        return is_pointer && (given->kind == VALUE_NULL || (type->target->kind == TYPE_RECORD &&
                                                            is_record_for(given, type->target)));
    bool all_fit = given->items.count <= most && c_can_build(type);
    array_each (item, &given->items)
        all_fit &= fits(item, type->target, false);
    return all_fit;
}

static Error *check_arguments(Arena *arena, const CFunction *function, const char *case_name,
                              Values arguments) {
    static const char hint[] = "write one JSON value for each parameter, as in [3, \"a\", [1, 2]]";
    const Symbols *parameters = &function->type->members;
    const char *name = function->config->function_name;
    size_t count = arguments.count;
    if (count != parameters->count)
        return error_new(arena, ERROR_INPUT, hint, "case %s has %zu argument%s, and %s takes %zu",
                         case_name, count, count == 1 ? "" : "s", name, parameters->count);
    for (size_t i = 0; i < count; i++)
        if (!fits(&arguments.items[i], parameters->items[i]->type, true))
            return error_new(arena, ERROR_INPUT, hint,
                             "argument %zu of case %s does not fit the `%s` that %s takes", i + 1,
                             case_name, parameters->items[i]->type->name, name);
    return NULL;
}

Error *c_function_translate(Arena *arena, const CFunction *function, Probe *probe) {
    Value arguments;
    bool is_list = value_parse(arena, probe->input, &arguments) && arguments.kind == VALUE_LIST;
    Values items = is_list ? arguments.items : (Values){0};
    TRY(check_arguments(arena, function, probe->name, items));
    probe->input = c_parts_of(arena, items, (Values){0});
    return NULL;
}

// A number is as wide as can be, so that it still fits when an edit widens the parameter.
static const Type *held_type(Arena *arena, const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return c_decayed(arena, type);
    if (type->kind == TYPE_REAL)
        return &c_double;
    return type->kind != TYPE_INTEGER ? type : type->is_unsigned ? &c_unsigned_long : &c_long;
}

static const char *spelling(const Type *held) {
    return held->kind == TYPE_POINTER   ? "void *"
           : held->kind == TYPE_BOOLEAN ? "_Bool"
                                        : held->name;
}

// An edit may change the type of a number that is returned, so the compiler is asked which it is.
static const char *printing(Arena *arena, const Type *result) {
    if (result->kind == TYPE_VOID)
        return "DARN_CALL; darn_call_put_arguments();";
    if (is_character(result))
        return "darn_call_put_character(DARN_CALL);";
    if (result->kind == TYPE_POINTER || result->kind == TYPE_RECORD)
        return "{ __typeof__(DARN_CALL) darn_result = DARN_CALL; "
               "darn_call_put_value(&darn_result); }";
    return format(arena,
                  "if (__builtin_classify_type(DARN_CALL) == __builtin_classify_type(0.0))\n"
                  "    darn_call_put_real(DARN_CALL, sizeof DARN_CALL == sizeof(float));\n"
                  "else { %s darn_result = DARN_CALL; darn_call_put_value(&darn_result); }",
                  spelling(held_type(arena, result->kind == TYPE_REAL ? &c_long : result)));
}

static Str driver_for(Arena *arena, const char *name, const Type *type) {
    CLayoutRequest request = {
        .result = held_type(arena, type->target->kind == TYPE_REAL ? &c_long : type->target)};
    Buffer driver = {.arena = arena};
    Buffer addresses = {.arena = arena};
    Strings variables = {0};
    buffer_format(&driver, prelude, c_layout_declarations);
    array_each (parameter, &type->members) {
        Symbol held = {.type = held_type(arena, (*parameter)->type)};
        array_push(arena, &request.parameters, arena_copy(arena, &held, sizeof held));
        array_push(arena, &variables, format(arena, "darn_%zu", variables.count));
        buffer_format(&driver, "static %s %s;\n", spelling(held.type), array_last(&variables));
        buffer_format(&addresses, "&%s, ", array_last(&variables));
    }
    c_layouts_write(&driver, &request);
    // Declaring it extern gives an inline function a body to call.
    buffer_format(
        &driver,
        "\nextern __typeof__(%s) (%s);\n#define DARN_CALL (%s)(%s)\n"
        "static void *const darn_addresses[] = {%s0};\n"
        "int __wrap_main(void) {\ndarn_call_begin(&darn_function_layout, darn_addresses);\n"
        "%s\nreturn 0;\n}\n",
        name, name, name, strings_join(arena, variables, ", "), buffer_str(&addresses).data,
        printing(arena, type->target));
    return buffer_str(&driver);
}

static bool has_record(const Type *type) {
    bool has = type->kind == TYPE_RECORD || (type->target && has_record(type->target));
    for (size_t i = 0; !has && i < type->members.count; i++)
        has = has_record(type->members.items[i]->type);
    return has;
}

Error *c_function_add_sources(Arena *arena, const Target *target, const CFunction *function,
                              const Build *build, const char *folder, Strings *arguments) {
    const char *driver = path_join(arena, folder, "driver.h");
    const char *empty = path_join(arena, folder, "empty.c");
    const char *file = path_join(arena, ".", function->config->function_file);
    // Another version may lay its structs out in another way.
    const Type *type = NULL;
    const Unit *unit;
    if (build->files.count && has_record(function->type))
        TRY(find_type(arena, target, build->files, &unit, &type));
    strings_add(arena, arguments, "-include", file, "-include", driver, empty, "-Wl,--wrap=main");
    TRY(file_write(arena, empty, STR("")));
    return file_write(
        arena, driver,
        driver_for(arena, function->config->function_name, type ? type : function->type));
}
