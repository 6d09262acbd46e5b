#include "difftest/rules.h"

#include "lang/language.h"
#include "lang/lexical.h"

enum { SHORTEST_PHRASE = 6, MOST_PHRASES = 64 };

typedef Array(Map) NameSets;

// A private field of JavaScript has its sign as part of its name.
static Strs names_in(Arena *arena, Str text, Map *seen) {
    Strs names = {0};
    for (size_t at = 0; at < text.size;) {
        size_t sign = text.data[at] == '#';
        Str name =
            str_slice(text, at, at + sign + lexical_first_word(str_from(text, at + sign)).size);
        if (name.size > sign && map_add(arena, seen, name))
            array_push(arena, &names, name);
        at += MAX(name.size, 1);
    }
    return names;
}

static bool has_text_of(RulesVersion version, const Unit *unit) {
    array_each (own, &version.units)
        if (*own == unit || str_equal((*own)->source.bytes, unit->source.bytes))
            return true;
    return false;
}

static bool is_changed(RulesVersions versions, const Unit *unit) {
    array_each (version, &versions)
        if (version->units.count && !has_text_of(*version, unit))
            return true;
    return false;
}

static bool is_private(const Unit *unit, Str name) {
    return unit->language->syntax->has_static_types || str_starts_with_any(name, "_|#");
}

static Map find_lone(Arena *arena, RulesVersions versions, bool needs_private) {
    Map lone = {0};
    NameSets sets = {NEW_ARRAY(arena, Map, versions.count), versions.count};
    for (size_t i = 0; i < versions.count; i++)
        array_each (unit, &versions.items[i].units)
            if (is_changed(versions, *unit))
                names_in(arena, (*unit)->source.bytes, &sets.items[i]);
    array_each (version, &versions) {
        array_each (unit, &version->units) {
            Strs names = is_changed(versions, *unit)
                             ? names_in(arena, (*unit)->source.bytes, &(Map){0})
                             : (Strs){0};
            array_each (name, &names)
                array_each (set, &sets)
                    if (set->count && !map_get(set, *name) &&
                        (!needs_private || is_private(*unit, *name)))
                        map_add(arena, &lone, *name);
        }
    }
    return lone;
}

Map rules_lone_names(Arena *arena, RulesVersions versions) {
    return find_lone(arena, versions, false);
}

// The runs of words in a string, between its quotes, escapes and placeholders.
static void add_phrases(Arena *arena, Str text, Strs *phrases) {
    for (size_t at = 0, end; at < text.size; at = end + 1) {
        for (end = at;
             end < text.size && (isalpha((unsigned char)text.data[end]) || text.data[end] == ' ');)
            end++;
        bool follows_sign =
            at && at < end && (text.data[at - 1] == '%' || text.data[at - 1] == '\\');
        Str phrase = str_trim(str_slice(text, at + follows_sign, end));
        if (phrase.size >= SHORTEST_PHRASE && phrases->count < MOST_PHRASES &&
            !strs_contain(*phrases, phrase) &&
            (str_contains(phrase, STR(" ")) || phrase.size + 2 == text.size))
            array_push(arena, phrases, phrase);
    }
}

static void find_phrases(Arena *arena, const Node *node, Strs *phrases) {
    bool is_text =
        node->kind == NODE_STRING ||
        (node->kind == NODE_EXPRESSION && str_contains_any(str_tail(node->text, 1), "\"|'|`"));
    if (is_text)
        add_phrases(arena, node->text, phrases);
    for (size_t i = 0; !is_text && i < node->count; i++)
        if (!node_is_marked(node->kids[i]))
            find_phrases(arena, node->kids[i], phrases);
}

ReplyRules rules_for_replies(Arena *arena, RulesVersions versions) {
    ReplyRules rules = {find_lone(arena, versions, true)};
    array_each (version, &versions)
        array_each (statement, &version->changed)
            find_phrases(arena, *statement, &rules.phrases);
    return rules;
}

bool rules_is_accident(const Node *function, const Behaviour *behaviour) {
    Str name = behaviour->termination;
    if (behaviour->kind != BEHAVIOUR_RAISES || !str_skip(&name, "raises "))
        return behaviour->kind > BEHAVIOUR_RAISES;
    return !str_contains(function->unit->source.bytes, name);
}
