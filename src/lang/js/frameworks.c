// The compilers of Vue and Svelte read some code by its form: Vue's macros, Svelte's runes and its
// reactive statements. A switch around any of them would keep the file from compiling.
#include "lang/js/js.h"
#include "os/file.h"

#include <string.h>

// Their arguments are moved out of the instance, so they can call nothing that is declared in it.
static const char macros[] = "defineProps withDefaults defineEmits defineModel defineOptions "
                             "defineSlots defineExpose $props $props.id";
static const char runes[] = "$state $derived $effect $inspect $bindable $host";

bool js_is_svelte(const Unit *unit) {
    return strstr(path_name(unit->source.path), ".svelte") != NULL;
}

static bool is_macro_call(const Node *node) {
    return node->kind == NODE_CALL && str_is_one_of(node->kids[0]->text, macros);
}

// Vue lets a macro use a constant only while that is a literal.
static bool is_used_by_macro(const Node *root, const Node *statement) {
    for (size_t i = 0; statement->kind == NODE_DECLARATION && i < statement->count; i++) {
        const Node *name = node_kid(statement->kids[i], ROLE_NAME);
        for (size_t j = 0; name && j < root->count; j++)
            if (node_names(root->kids[j], name->text) && node_holds(root->kids[j], is_macro_call) &&
                !str_starts_with(root->kids[j]->text, STR("defineExpose")))
                return true;
    }
    return false;
}

// A rune's call stays where it is, and its arguments may change. Says whether the node holds one.
static bool pin_runes(Node *node) {
    const Node *callee = node;
    while (js_is_link(callee))
        callee = callee->kids[0];
    bool holds = node->kind == NODE_CALL && str_is_one_of(callee->text, runes);
    if (holds) {
        node->flags |= NODE_IS_NO_SITE;
        ((Node *)node->kids[0])->flags |= NODE_IS_FROZEN;
    }
    for (size_t i = 0; i < node->count; i++)
        holds |= pin_runes((Node *)node->kids[i]);
    node->flags |= holds ? NODE_HAS_UNIQUE : 0;
    return holds;
}

static bool is_reactive(const Node *statement) {
    return node_has(statement, JS_IS_LABELLED) && str_starts_with(statement->text, STR("$:"));
}

// It must stay at the top, and `$: x = ...` declares x.
static void pin_reactive(Node *statement) {
    statement->flags |= NODE_IS_SCOPING;
    Node *effect = statement->count ? (Node *)statement->kids[0] : NULL;
    if (!effect || effect->kind != NODE_EFFECT)
        return;
    for (Node *node = (Node *)effect->kids[0];
         node->kind == NODE_PAREN || node->kind == NODE_ASSIGN; node = (Node *)node->kids[0])
        node->flags |= NODE_IS_NO_SITE;
}

void js_pin_macros(const Unit *unit) {
    bool is_svelte = js_is_svelte(unit);
    if (!is_svelte && strcmp(path_extension(unit->source.path), ".vue") != 0)
        return;
    const Node *root = unit->root;
    for (size_t i = 0; i < root->count; i++) {
        Node *statement = (Node *)root->kids[i];
        if (node_holds(statement, is_macro_call) ||
            (!is_svelte && is_used_by_macro(root, statement)))
            statement->flags |= NODE_IS_FROZEN | NODE_HAS_UNIQUE;
        else if (is_svelte && is_reactive(statement))
            pin_reactive(statement);
        if (is_svelte)
            pin_runes(statement);
    }
}

static bool assigns(const Node *node, Str name) {
    bool found =
        (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE) && node_names(node->kids[0], name);
    for (size_t i = 0; !found && i < node->count; i++)
        found = assigns(node->kids[i], name);
    return found;
}

static const Node *top_statement(const Node *node) {
    while (node->parent && node->parent->parent)
        node = node->parent;
    return node;
}

bool js_may_read(const Node *place, Str name) {
    if (!js_is_svelte(place->unit))
        return true;
    if (str_is_one_of(name, runes))
        return false;
    const Node *root = place->unit->root;
    place = top_statement(place);
    if (!is_reactive(place) || node_names(place, name))
        return true;
    // Svelte orders these statements by the names in them, and refuses a cycle.
    for (size_t i = 0; i < root->count; i++)
        if (is_reactive(root->kids[i]) && assigns(root->kids[i], name))
            return false;
    return true;
}

// Before 5.25, Svelte refuses to assign to what is derived.
static bool is_derived(const Node *node, Str name) {
    const Node *value = node->kind == NODE_VARIABLE ? node_kid(node, ROLE_VALUE) : NULL;
    bool found =
        value && str_starts_with(value->text, STR("$derived")) && node_names(node->kids[0], name);
    for (size_t i = 0; !found && !value && i < node->count; i++)
        found = is_derived(node->kids[i], name);
    return found;
}

bool js_may_assign(const Node *place, const Node *target) {
    if (!js_is_svelte(place->unit))
        return true;
    const Node *owner = js_core(target);
    while (js_is_link(owner))
        owner = js_core(owner->kids[0]);
    const Node *statement = top_statement(place);
    if (owner->kind != NODE_NAME || assigns(statement, owner->text))
        return true;
    return !is_reactive(statement) &&
           !(owner == target && is_derived(place->unit->root, owner->text));
}
