#include "inputs/grammar/slots.h"

static SlotLookahead lookahead_of(unsigned symbol) {
    SlotLookahead set = {0};
    set.words[symbol / 64] = (uint64_t)1 << symbol % 64;
    return set;
}

// Says whether `set` grew.
static bool lookahead_add(SlotLookahead *set, const SlotLookahead *more) {
    bool grew = false;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        grew |= (more->words[i] & ~set->words[i]) != 0;
        set->words[i] |= more->words[i];
    }
    return grew;
}

// Such an alternative only weights generation.
static bool repeats_previous(const GrammarRule *rule, size_t index) {
    const GrammarAlternative *own = &rule->alternatives.items[index];
    bool repeats = index && own[-1].count == own->count;
    for (size_t i = 0; repeats && i < own->count; i++)
        repeats = own[-1].items[i].rule == own->items[i].rule &&
                  str_equal(own[-1].items[i].text, own->items[i].text);
    return repeats;
}

static void add_alternative(Arena *arena, GrammarSlots *slots, const GrammarRule *rule,
                            size_t index) {
    GrammarSlot base = {.rule = rule, .alternative = index};
    bool is_constant = true;
    if (rule->alternatives.items[index].count)
        array_push(arena, &slots->firsts[rule->index], slots->all.count);
    array_each (term, &rule->alternatives.items[index]) {
        GrammarSlot slot = base;
        slot.wants = term->rule;
        if (term->rule) {
            is_constant = false;
            array_push(arena, &slots->all, slot);
        }
        for (size_t i = 0; i < term->text.size; i++) {
            slot.next = lookahead_of((uint8_t)term->text.data[i]);
            array_push(arena, &slots->all, slot);
        }
    }
    base.is_end = true;
    base.constant = is_constant ? tree_make(arena, rule, index, NULL) : NULL;
    array_push(arena, &slots->all, base);
}

// One backward pass over some slots, which moves lookahead from each slot to the one before. While
// the sets that can start each rule are sought, `follows` is NULL, and the end of a rule
// contributes nothing.
static bool spread(GrammarSlots *slots, size_t start, size_t end, SlotLookahead *follows) {
    SlotLookahead *starts = slots->starts;
    bool changed = false;
    for (size_t i = end; i-- > start;) {
        GrammarSlot *slot = &slots->all.items[i];
        if (slot->is_end && follows)
            changed |= lookahead_add(&slot->next, &follows[slot->rule->index]);
        if (slot->wants) {
            changed |= lookahead_add(&slot->next, &starts[slot->wants->index]);
            if (!slot->wants->shortest->text.size)
                changed |= lookahead_add(&slot->next, &slot[1].next);
            if (follows)
                changed |= lookahead_add(&follows[slot->wants->index], &slot[1].next);
        }
        if (!follows && (i == 0 || slot[-1].is_end))
            changed |= lookahead_add(&starts[slot->rule->index], &slot->next);
    }
    return changed;
}

const GrammarSlots *slots_make(Arena *arena, const GrammarRule **rules, size_t count) {
    GrammarSlots *slots = NEW(arena, GrammarSlots);
    slots->firsts = NEW_ARRAY(arena, Indexes, count);
    slots->starts = NEW_ARRAY(arena, SlotLookahead, count);
    SlotLookahead *follows = NEW_ARRAY(arena, SlotLookahead, count);
    size_t *bounds = NEW_ARRAY(arena, size_t, count + 1);
    for (size_t at = 0; at < count; at++) {
        follows[at] = lookahead_of(END_OF_TEXT);
        for (size_t i = 0; i < rules[at]->alternatives.count; i++)
            if (!repeats_previous(rules[at], i))
                add_alternative(arena, slots, rules[at], i);
        bounds[at + 1] = slots->all.count;
    }
    // What starts a rule goes up to its users, and what follows it comes down from them.
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t at = 0; at < count; at++)
            changed |= spread(slots, bounds[at], bounds[at + 1], NULL);
    }
    while (spread(slots, 0, slots->all.count, follows)) {
    }
    return slots;
}
