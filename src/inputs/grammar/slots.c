#include "inputs/grammar/slots.h"

static Lookahead lookahead_of(unsigned symbol) {
    Lookahead set = {0};
    set.words[symbol / 64] = (uint64_t)1 << symbol % 64;
    return set;
}

// Says whether `set` grew.
static bool lookahead_add(Lookahead *set, const Lookahead *more) {
    bool grew = false;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        grew |= (more->words[i] & ~set->words[i]) != 0;
        set->words[i] |= more->words[i];
    }
    return grew;
}

// Such an alternative only weights generation.
static bool repeats_previous(const Rule *rule, size_t index) {
    const Alternative *own = &rule->alternatives.items[index];
    bool repeats = index && own[-1].count == own->count;
    for (size_t i = 0; repeats && i < own->count; i++)
        repeats = own[-1].items[i].rule == own->items[i].rule &&
                  str_equal(own[-1].items[i].text, own->items[i].text);
    return repeats;
}

static void add_alternative(Arena *arena, Slots *slots, const Rule *rule, size_t index) {
    Slot base = {.rule = rule, .alternative = index};
    bool is_constant = true;
    if (rule->alternatives.items[index].count)
        array_push(arena, &slots->firsts[rule->index], slots->all.count);
    array_each (term, &rule->alternatives.items[index]) {
        Slot slot = base;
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

// One backward pass, which moves lookahead from each slot to the one before. While the sets that
// can start each rule are sought, `follows` is NULL, and the end of a rule contributes nothing.
static bool spread(Slots *slots, Lookahead *follows) {
    Lookahead *starts = slots->starts;
    bool changed = false;
    for (size_t i = slots->all.count; i--;) {
        Slot *slot = &slots->all.items[i];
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

const Slots *slots_make(Arena *arena, const Grammar *grammar) {
    size_t count = grammar->rules.count;
    Slots *slots = NEW(arena, Slots);
    slots->firsts = NEW_ARRAY(arena, Indexes, count);
    slots->starts = NEW_ARRAY(arena, Lookahead, count);
    Lookahead *follows = NEW_ARRAY(arena, Lookahead, count);
    array_each (rule, &grammar->rules) {
        follows[(*rule)->index] = lookahead_of(END_OF_TEXT);
        for (size_t i = 0; i < (*rule)->alternatives.count; i++)
            if (!repeats_previous(*rule, i))
                add_alternative(arena, slots, *rule, i);
    }
    while (spread(slots, NULL)) {
    }
    while (spread(slots, follows)) {
    }
    return slots;
}
