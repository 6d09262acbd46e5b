// Values as Python code. runtime/python/darn_layout.py names a class FORM:MODULE:PATH, with no
// module for a built-in, and mostly with no form. The form says how an object is made:
//
//   keywords, positions  by its constructor, which takes the fields so
//   guarded, slots       its fields cannot simply be assigned; they are in its dict, or in slots
//   state                by "$maker" and "$arguments", and then __setstate__
//   local                not at all, since no module has the class
//
// An object's "$new" has the arguments of a constructor call, after which its fields are still to
// be set. "$base" is the built-in class that it extends.
#include "lang/python/write.h"

#include <math.h>
#include <string.h>

enum { MOST_REPEATS = 100, BRIEF_SIZE = 60 };

static const char *class_code(PythonWriter *writer, const Value *value) {
    PythonClass class = python_class_of(value);
    if (!str_is(class.form, "local"))
        return python_import_from(writer, class.module, class.path);
    writer->is_code = false;
    return str_terminated(writer->arena, class.path);
}

static const char *hint_of(PythonWriter *writer, const Value *item) {
    return item->key.size ? python_lower_name(writer->arena, item->key) : NULL;
}

static const char *write_items(PythonWriter *writer, Values items) {
    Strings parts = {0};
    array_each (item, &items)
        array_push(writer->arena, &parts, python_write(writer, item, NULL));
    return strings_join(writer->arena, parts, ", ");
}

static bool holds_pairs(const Value *value) {
    bool holds = value->kind == VALUE_LIST &&
                 str_is_one_of(python_class_of(value).path, "dict OrderedDict Counter dict_items");
    for (size_t i = 0; holds && i < value->items.count; i++)
        holds = value->items.items[i].kind == VALUE_TUPLE && value->items.items[i].items.count == 2;
    return holds;
}

static const char *write_mapping(PythonWriter *writer, const Value *value) {
    Arena *arena = writer->arena;
    Strings parts = {0};
    array_each (item, &value->items) {
        bool is_pair = value->kind == VALUE_LIST;
        const char *key = is_pair ? python_write(writer, item->items.items, NULL)
                                  : python_quote(arena, item->key);
        array_push(arena, &parts,
                   format(arena, "%s: %s", key,
                          python_write(writer, is_pair ? &item->items.items[1] : item, NULL)));
    }
    return format(arena, "{%s}", strings_join(arena, parts, ", "));
}

// Without its class.
static const char *write_literal(PythonWriter *writer, const Value *value) {
    Arena *arena = writer->arena;
    Value bare = *value;
    bare.class_name = NULL;
    bare.id = 0;
    switch (value->kind) {
    case VALUE_BOOLEAN: return value->integer ? "True" : "False";
    case VALUE_FLOAT:
        if (isfinite(value->real))
            return value_print(arena, &bare).data;
        return format(arena, "float(\"%s\")",
                      isnan(value->real) ? "nan"
                      : value->real > 0  ? "inf"
                                         : "-inf");
    case VALUE_INTEGER: return value_print(arena, &bare).data;
    case VALUE_TEXT: return python_quote(arena, value->text);
    case VALUE_BYTES: return python_quote_bytes(arena, value->text);
    case VALUE_MAP: return write_mapping(writer, value);
    case VALUE_LIST:
        return holds_pairs(value) ? write_mapping(writer, value)
                                  : format(arena, "[%s]", write_items(writer, value->items));
    case VALUE_TUPLE:
        return format(arena, "(%s%s)", write_items(writer, value->items),
                      value->items.count == 1 ? "," : "");
    case VALUE_UNDEFINED: writer->is_code = false; return "<nothing>";
    default: return "None";
    }
}

static const char *write_built_in(PythonWriter *writer, const Value *value) {
    Arena *arena = writer->arena;
    Str name = python_class_of(value).path;
    bool is_empty = value_has_items(value) && value->items.count == 0;
    if (name.size == 0 || (str_is(name, "dict") && holds_pairs(value)))
        return write_literal(writer, value);
    if (str_is(name, "set") && value->kind == VALUE_LIST && !is_empty)
        return format(arena, "{%s}", write_items(writer, value->items));
    if (str_is(name, "dict_items") && holds_pairs(value))
        return format(arena, "%s.items()", write_literal(writer, value));
    if (str_is(name, "generator") || str_is(python_class_of(value).form, "local")) {
        writer->is_code = false;
        return format(arena, "<%.*s %s>", STR_ARG(name), write_literal(writer, value));
    }
    const char *class = class_code(writer, value);
    return format(arena, "%s(%s)", class, is_empty ? "" : write_literal(writer, value));
}

static bool is_field(const Value *item) {
    return !str_starts_with(item->key, STR("$")) || str_is(item->key, "$state");
}

static const char *describe_object(PythonWriter *writer, const Value *value) {
    Buffer out = {.arena = writer->arena};
    const Value *arguments = value_member(value, STR("$arguments"));
    const Value *made = value_member(value, STR("$new"));
    bool is_shown = !writer->is_brief || writer->depth == 0;
    writer->is_code = false;
    writer->depth++;
    buffer_format(&out, "<%.*s", STR_ARG(python_class_of(value).path));
    Values items = {0};
    for (size_t i = 0; made && made->kind == VALUE_MAP && i < made->items.count; i++)
        if (value_has_items(&made->items.items[i]))
            array_append(writer->arena, &items, made->items.items[i].items);
    if (arguments && arguments->kind == VALUE_TUPLE && value->items.count <= 2)
        array_append(writer->arena, &items, arguments->items);
    array_append(writer->arena, &items, value->items);
    const char *separator = " ";
    bool is_cut = false;
    for (const Value *item = items.items; is_shown && item < items.items + items.count; item++) {
        if (!is_field(item))
            continue;
        const char *code = python_write(writer, item, NULL);
        bool has_name =
            item->key.size && python_is_name(item->key) && !str_is(item->key, PYTHON_CONTENT);
        if (writer->is_brief && out.size + item->key.size + strlen(code) > BRIEF_SIZE) {
            is_cut = true;
            continue;
        }
        buffer_format(&out, "%s%s", separator,
                      has_name ? python_keyword(writer->arena, item->key, code) : code);
        separator = ", ";
    }
    buffer_format(&out, "%s%s>", is_cut ? separator : "", is_cut ? "..." : "");
    writer->depth--;
    return buffer_str(&out).data;
}

static bool is_zero(const Value *value) {
    return value->kind == VALUE_NULL || (value->kind == VALUE_INTEGER && value->integer == 0);
}

// The parts of a time have names and defaults, and those of a day are always given.
static const char *write_record(PythonWriter *writer, const Value *value) {
    Arena *arena = writer->arena;
    PythonClass class = python_class_of(value);
    bool is_time = str_is(class.module, "datetime");
    bool has_names = str_is(class.form, "keywords") || (is_time && str_is(class.path, "timedelta"));
    size_t needed = 0;
    for (size_t i = 0; i < value->items.count; i++)
        if (!is_time ||
            (value->items.items[i].kind == VALUE_INTEGER &&
             !str_is(value->items.items[i].key, "fold") && !is_zero(&value->items.items[i])))
            needed = i + 1;
    Strings parts = {0};
    for (size_t i = 0; i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        bool is_named = has_names || i >= needed;
        if (is_time && is_named && is_zero(item))
            continue;
        const char *code = python_write(writer, item, hint_of(writer, item));
        array_push(arena, &parts, is_named ? python_keyword(arena, item->key, code) : code);
    }
    return format(arena, "%s(%s)", class_code(writer, value), strings_join(arena, parts, ", "));
}

static const char *write_array(PythonWriter *writer, const Value *value, const Value *items) {
    Arena *arena = writer->arena;
    const Value *shape = value_member(value, STR("$shape"));
    return format(
        arena, "%s(%s, dtype=%s)%s", python_import_from(writer, STR("numpy"), STR("array")),
        python_write(writer, items, NULL), python_quote(arena, python_text_in(value, "dtype")),
        shape ? format(arena, ".reshape(%s)", python_write(writer, shape, NULL)) : "");
}

static Values items_in(const Value *value, const char *key) {
    const Value *member = value ? value_member(value, str_of(key)) : NULL;
    return member && value_has_items(member) ? member->items : (Values){0};
}

static const char *write_construction(PythonWriter *writer, const Value *value, const Value *made) {
    Arena *arena = writer->arena;
    Strings parts = {0};
    Values arguments = items_in(made, "arguments");
    Values named = items_in(made, "keywords");
    array_each (item, &arguments)
        array_push(arena, &parts, python_write(writer, item, NULL));
    array_each (item, &named)
        array_push(
            arena, &parts,
            python_keyword(arena, item->key, python_write(writer, item, hint_of(writer, item))));
    return format(arena, "%s(%s)", class_code(writer, value), strings_join(arena, parts, ", "));
}

static const char *write_reduced(PythonWriter *writer, const Value *value, const Value *maker) {
    Values arguments = items_in(value, "$arguments");
    const char *code =
        str_is(python_text_in(maker, "code"), "__newobj__") && arguments.count
            ? format(writer->arena, "%s.__new__", python_write(writer, arguments.items, NULL))
            : python_write(writer, maker, NULL);
    return format(writer->arena, "%s(%s)", code, write_items(writer, arguments));
}

static bool is_immutable(const Value *base) {
    return str_is_one_of(python_text_in(base, "code"), "tuple frozenset str bytes int float");
}

// The object before its fields are set.
static const char *write_blank(PythonWriter *writer, const Value *value) {
    const Value *made = value_member(value, STR("$new"));
    const Value *maker = value_member(value, STR("$maker"));
    const Value *base = value_member(value, STR("$base"));
    const Value *content = value_member(value, STR(PYTHON_CONTENT));
    if (made || maker)
        return made ? write_construction(writer, value, made) : write_reduced(writer, value, maker);
    const char *class = class_code(writer, value);
    const char *code = base ? python_write(writer, base, NULL) : "object";
    if (base && content && is_immutable(base))
        return format(writer->arena, "%s.__new__(%s, %s)", code, class,
                      python_write(writer, content, NULL));
    return format(writer->arena, "%s.__new__(%s)", code, class);
}

static void set_field(PythonWriter *writer, const Value *value, const char *name,
                      const Value *field) {
    Str form = python_class_of(value).form;
    const Value *base = value_member(value, STR("$base"));
    if (base && str_is(field->key, PYTHON_CONTENT)) {
        if (!is_immutable(base))
            python_add_statement(writer, "%s.__init__(%s, %s)", python_write(writer, base, NULL),
                                 name, python_write(writer, field, NULL));
        return;
    }
    const char *key = python_quote(writer->arena, field->key);
    const char *code = python_write(writer, field, hint_of(writer, field));
    if (str_is(form, "slots"))
        python_add_statement(writer, "object.__setattr__(%s, %s, %s)", name, key, code);
    else if (form.size || !python_is_name(field->key) || str_starts_with(field->key, STR("__")))
        python_add_statement(writer, "vars(%s)[%s] = %s", name, key, code);
    else
        python_add_statement(writer, "%s.%.*s = %s", name, STR_ARG(field->key), code);
}

static const char *bind(PythonWriter *writer, const Value *value, const char *hint,
                        const char *expression) {
    Str class = python_class_of(value).path;
    if (!hint)
        hint = value->kind == VALUE_OBJECT ? python_lower_name(writer->arena, class) : "items";
    const char *name = python_assign(writer, hint, expression);
    if (value->id)
        map_put(writer->arena, &writer->variables, KEY_OF(value->id), name);
    return name;
}

static const char *build_object(PythonWriter *writer, const Value *value, const char *hint,
                                Values fields) {
    const char *name = bind(writer, value, hint, write_blank(writer, value));
    if (str_is(python_class_of(value).form, "state")) {
        Value state = {VALUE_MAP, .items = fields};
        if (str_is_one_of(fields.items[0].key, "$state __state__"))
            state = fields.items[0];
        python_add_statement(writer, "%s.__setstate__(%s)", name,
                             python_write(writer, &state, NULL));
    } else {
        array_each (field, &fields)
            set_field(writer, value, name, field);
    }
    return name;
}

static bool holds_itself(const Value *value) {
    return python_refers_to(value, value->id);
}

// The content of a StringIO or a BytesIO that is as its constructor leaves it; otherwise NULL.
static const Value *unread_content(const Value *value) {
    Values state = items_in(value, "__state__");
    bool is_text =
        state.count == 4 && state.items[1].kind == VALUE_TEXT && str_is(state.items[1].text, "\n");
    bool is_unread = (is_text || state.count == 3) && is_zero(&state.items[state.count - 2]) &&
                     is_zero(&array_last(&state));
    return is_unread ? state.items : NULL;
}

// An XML element with no more than its constructor takes; otherwise NULL.
static const char *write_leaf_element(PythonWriter *writer, const Value *value) {
    const Value *text = value_member(value, STR("text"));
    const Value *tail = value_member(value, STR("tail"));
    const Value *tag = value_member(value, STR("tag"));
    const Value *attributes = value_member(value, STR("attrib"));
    if (!str_is(python_class_of(value).module, "xml.etree.ElementTree") || !text || !tail || !tag ||
        !attributes || text->kind != VALUE_NULL || tail->kind != VALUE_NULL ||
        items_in(value, "_children").count)
        return NULL;
    Value parts[] = {*tag, *attributes};
    size_t count = attributes->kind == VALUE_MAP && !attributes->items.count ? 1 : 2;
    return format(writer->arena, "%s(%s)", class_code(writer, value),
                  write_items(writer, (Values){parts, count}));
}

static const char *write_object(PythonWriter *writer, const Value *value, const char *hint) {
    PythonClass class = python_class_of(value);
    const Value *items = value_member(value, STR("items"));
    Values fields = {0};
    array_each (item, &value->items)
        if (is_field(item))
            array_push(writer->arena, &fields, *item);
    if (str_is_one_of(class.form, "keywords positions") && !holds_itself(value))
        return write_record(writer, value);
    if (str_is(class.module, "numpy") && items && python_text_in(value, "dtype").size)
        return write_array(writer, value, items);
    if (!class.module.size && fields.count == 1 && fields.items[0].kind == VALUE_TUPLE &&
        str_is(fields.items[0].key, "args"))
        return format(writer->arena, "%s(%s)", class_code(writer, value),
                      write_items(writer, fields.items[0].items));
    if (unread_content(value))
        return format(writer->arena, "%s(%s)", class_code(writer, value),
                      python_write(writer, unread_content(value), NULL));
    const char *element = write_leaf_element(writer, value);
    if (element)
        return element;
    bool is_made = value_member(value, STR("$new")) || value_member(value, STR("$maker"));
    if (str_is_one_of(class.form, "local positions") || !(writer->has_setup || is_made) ||
        (!writer->has_setup && fields.count))
        return describe_object(writer, value);
    return fields.count ? build_object(writer, value, hint, fields) : write_blank(writer, value);
}

static const char *write_opaque(PythonWriter *writer, const Value *value) {
    Str code = python_text_in(value, "code");
    Str statement = python_text_in(value, "import");
    if (statement.size)
        python_need_import(writer, str_terminated(writer->arena, statement));
    writer->is_code &= code.size && !str_starts_with(statement, STR("from __main__ "));
    return code.size ? str_terminated(writer->arena, code)
                     : format(writer->arena, "<%.*s>", STR_ARG(python_class_of(value).path));
}

// With no variable for it, the value is written again, which gives an equal one.
static const char *write_reference(PythonWriter *writer, const Value *reference) {
    const Value *value = python_resolve(writer->root, reference);
    bool is_open = false;
    array_each (id, &writer->open)
        is_open |= *id == reference->id;
    if (value && !is_open && writer->repeats++ < MOST_REPEATS)
        return python_write(writer, value, NULL);
    writer->is_code = false;
    return "...";
}

static const char *write_cycle(PythonWriter *writer, const Value *value, const char *hint) {
    Value empty = *value;
    empty.items = (Values){0};
    bool is_mapping = value->kind == VALUE_MAP || holds_pairs(value);
    const char *name = bind(writer, value, hint, write_built_in(writer, &empty));
    bool is_set = str_is(python_class_of(value).path, "set");
    python_add_statement(writer, "%s.%s(%s)", name, is_mapping || is_set ? "update" : "extend",
                         write_literal(writer, value));
    return name;
}

const char *python_write(PythonWriter *writer, const Value *value, const char *hint) {
    const char *name = value->id ? map_get(&writer->variables, KEY_OF(value->id)) : NULL;
    if (name)
        return name;
    if (value->kind == VALUE_REFERENCE)
        return write_reference(writer, value);
    if (value->kind == VALUE_OPAQUE)
        return write_opaque(writer, value);
    array_push(writer->arena, &writer->open, value->id);
    const char *code = value->kind == VALUE_OBJECT ? write_object(writer, value, hint)
                       : writer->has_setup && holds_itself(value) ? write_cycle(writer, value, hint)
                                                                  : write_built_in(writer, value);
    writer->open.count--;
    bool is_shared = writer->has_setup && python_refers_to(writer->root, value->id);
    return is_shared && !map_get(&writer->variables, KEY_OF(value->id))
               ? bind(writer, value, hint, code)
               : code;
}

const char *python_write_value(Arena *arena, const Value *value, bool *is_code) {
    PythonWriter writer = python_writer(arena, value, false);
    const char *code = python_write(&writer, value, NULL);
    if (is_code)
        *is_code &= writer.is_code;
    return code;
}
