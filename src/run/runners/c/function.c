#include "run/runners/c/function.h"

#include "call.h"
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
                              "void darn_call_begin(int);\n"
                              "long darn_call_integer(int);\n"
                              "double darn_call_real(int);\n"
                              "void *darn_call_pointer(int);\n"
                              "void darn_call_put_integer(long, int);\n"
                              "void darn_call_put_real(double, int);\n"
                              "void darn_call_put_character(char);\n"
                              "void darn_call_put_text(const char *);\n"
                              "void darn_call_put_arguments(void);\n";

static const char type_hint[] =
    "darn passes numbers, booleans, characters, strings and arrays of numbers; call the function "
    "from a small program, and make that the subject";

static bool is_scalar(const Type *type) {
    return c_scalar(type) && !type_is_address(type);
}

// Signed and unsigned chars are small numbers.
static bool is_character(const Type *type) {
    return type_equal(type, &c_char);
}

static bool is_text(const Type *type) {
    return type_is_address(type) && is_character(type->target);
}

static Error *check_types(Arena *arena, const char *name, const Type *type) {
    if (type->members.count > CALL_MAX_ARGUMENTS)
        return error_new(arena, ERROR_INPUT, type_hint, "%s has more than %d parameters", name,
                         CALL_MAX_ARGUMENTS);
    for (size_t i = 0; i < type->members.count; i++) {
        const Type *parameter = type->members.items[i]->type;
        if (!is_scalar(type_is_address(parameter) ? parameter->target : parameter))
            return error_new(arena, ERROR_INPUT, type_hint,
                             "parameter %zu of %s has the type `%s`, which darn cannot pass", i + 1,
                             name, parameter->name);
    }
    if (type->target->kind == TYPE_VOID || is_scalar(type->target) || is_text(type->target))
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

Error *c_function_find(Arena *arena, const Target *target, const CFunction **function) {
    const Config *config = target->config;
    Source source = {config->function_file};
    TRY(file_read(arena, path_join(arena, config->root, config->function_file), SOURCE_SIZE_LIMIT,
                  &source.bytes));
    const Unit *unit;
    TRY(target_parse(arena, target, source, (Sources){0}, &unit));
    array_each (known, &unit->symbols) {
        const Symbol *symbol = *known;
        if (symbol->type->kind != TYPE_FUNCTION || symbol->declaration.end == 0 ||
            !str_is(symbol->name, config->function_name))
            continue;
        *function = arena_copy(arena, &(CFunction){config, symbol->type}, sizeof(CFunction));
        return check_types(arena, config->function_name, symbol->type);
    }
    return no_such_function(arena, config, unit);
}

// The value is as wide as can be, so that it still fits when an edit widens the parameter.
static bool read_number(const Value *given, const Type *type, WireValue *value) {
    if (type->kind == TYPE_REAL) {
        *value = (WireValue){WIRE_FLOAT64};
        return value_number(given, &value->real);
    }
    *value = (WireValue){WIRE_INT64};
    if (given->kind == VALUE_TEXT) {
        value->integer = given->text.size ? given->text.data[0] : 0;
        return type->kind == TYPE_INTEGER && given->text.size == 1;
    }
    value->integer = given->integer;
    if (given->kind == VALUE_INTEGER && given->digits.size && given->integer > 0)
        value->bits = strtoull(given->digits.data, NULL, 10);
    return given->kind == VALUE_INTEGER || given->kind == VALUE_BOOLEAN;
}

static bool add_element(Buffer *content, const Value *given, const Type *type) {
    WireValue value;
    if (!read_number(given, type, &value))
        return false;
    WireValue stored = value;
    term_convert(&stored, c_scalar(type));
    if (c_scalar(type) == SCALAR_FLOAT)
        buffer_add_bytes(content, &(float){(float)stored.real}, sizeof(float));
    else
        buffer_add_bytes(content, &stored.bits, type->size); // the low bytes come first
    return type->kind == TYPE_REAL || stored.bits == value.bits;
}

static bool add_argument(Buffer *input, const Value *given, const Type *type) {
    CallArgument argument = {CALL_NUMBER};
    Buffer content = {.arena = input->arena};
    bool fits = true;
    if (!type_is_address(type)) {
        fits = read_number(given, type, &argument.value);
    } else if (given->kind == VALUE_NULL) {
        argument.kind = CALL_NULL;
    } else if (given->kind == VALUE_TEXT) {
        argument.kind = CALL_TEXT;
        buffer_add(&content, given->text);
        fits = type_is_character(type->target);
    } else {
        argument = (CallArgument){CALL_ARRAY, (uint16_t)c_scalar(type->target),
                                  (uint16_t)type->target->size};
        fits = given->kind == VALUE_LIST;
        for (size_t i = 0; fits && i < given->items.count; i++)
            fits = add_element(&content, &given->items.items[i], type->target);
    }
    argument.size = content.size;
    buffer_add_bytes(input, &argument, sizeof argument);
    buffer_add(input, buffer_str(&content));
    return fits;
}

static Error *add_arguments(Buffer *input, const CFunction *function, const char *case_name,
                            Values arguments) {
    static const char hint[] = "write one JSON value for each parameter, as in [3, \"a\", [1, 2]]";
    const Symbols *parameters = &function->type->members;
    const char *name = function->config->function_name;
    size_t count = arguments.count;
    if (count != parameters->count)
        return error_new(input->arena, ERROR_INPUT, hint,
                         "case %s has %zu argument%s, and %s takes %zu", case_name, count,
                         count == 1 ? "" : "s", name, parameters->count);
    for (size_t i = 0; i < count; i++)
        if (!add_argument(input, &arguments.items[i], parameters->items[i]->type))
            return error_new(input->arena, ERROR_INPUT, hint,
                             "argument %zu of case %s does not fit the `%s` that %s takes", i + 1,
                             case_name, parameters->items[i]->type->name, name);
    return NULL;
}

Error *c_function_translate(Arena *arena, const CFunction *function, Probe *probe) {
    Value arguments;
    bool is_list = value_parse(arena, probe->input, &arguments) && arguments.kind == VALUE_LIST;
    Buffer input = {.arena = arena};
    Error *error =
        add_arguments(&input, function, probe->name, is_list ? arguments.items : (Values){0});
    probe->input = buffer_str(&input);
    return error;
}

// An edit may change the type of a number that is returned, so the compiler is asked which it is.
static const char *printing(Arena *arena, const Type *result) {
    if (result->kind == TYPE_VOID)
        return "DARN_CALL; darn_call_put_arguments();";
    if (is_text(result))
        return "darn_call_put_text(DARN_CALL);";
    if (is_character(result))
        return "darn_call_put_character(DARN_CALL);";
    return format(arena,
                  "if (__builtin_classify_type(DARN_CALL) == __builtin_classify_type(0.0))\n"
                  "    darn_call_put_real(DARN_CALL, sizeof DARN_CALL == sizeof(float));\n"
                  "else darn_call_put_integer(DARN_CALL, %d);",
                  c_scalar(result));
}

static Str driver_for(Arena *arena, const CFunction *function) {
    const char *name = function->config->function_name;
    const Symbols *parameters = &function->type->members;
    Buffer driver = {.arena = arena};
    // Declaring it extern gives an inline function a body to call.
    buffer_format(&driver, "%sextern __typeof__(%s) (%s);\n#define DARN_CALL (%s)(", prelude, name,
                  name, name);
    for (size_t i = 0; i < parameters->count; i++) {
        const Type *type = parameters->items[i]->type;
        const char *kind = type_is_address(type)     ? "pointer"
                           : type->kind == TYPE_REAL ? "real"
                                                     : "integer";
        buffer_format(&driver, "%sdarn_call_%s(%zu)", i ? ", " : "", kind, i);
    }
    buffer_format(&driver, ")\nint __wrap_main(void) {\ndarn_call_begin(%zu);\n%s\nreturn 0;\n}\n",
                  parameters->count, printing(arena, function->type->target));
    return buffer_str(&driver);
}

Error *c_function_add_sources(Arena *arena, const CFunction *function, const char *folder,
                              Strings *arguments) {
    const char *driver = path_join(arena, folder, "driver.h");
    const char *empty = path_join(arena, folder, "empty.c");
    const char *file = path_join(arena, ".", function->config->function_file);
    strings_add(arena, arguments, "-include", file, "-include", driver, empty, "-Wl,--wrap=main");
    TRY(file_write(arena, empty, STR("")));
    return file_write(arena, driver, driver_for(arena, function));
}
