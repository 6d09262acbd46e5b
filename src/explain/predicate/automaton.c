// Learning is an exact search for the fewest moves. It starts from one state that ignores every
// byte. While two texts of different sides end in the same state, one of the moves that they take
// must change, so the search tries each; a move that it has passed over stays as it is from then
// on.
#include "explain/predicate/automaton.h"

#include "base/map.h"

#include <string.h>

enum {
    PLAIN_CLASSES = CLASS_SPACE + 1,
    OWN_BYTES = MAX_SYMBOLS - PLAIN_CLASSES - 1,
    MOST_MOVES = 9,
    LOOK_AHEAD = 24, // texts that are read after a first conflict, in the hope of a tighter one
    MOST_STEPS = 8000000,
};
static const double move_cost = 5, state_cost = 3;

bool byte_class_has(ByteClass class, char byte) {
    unsigned char code = (unsigned char)byte;
    switch (class) {
    case CLASS_DIGIT: return code >= '0' && code <= '9';
    case CLASS_UPPER: return code >= 'A' && code <= 'Z';
    case CLASS_LOWER: return code >= 'a' && code <= 'z';
    case CLASS_SPACE: return code == ' ' || (code >= '\t' && code <= '\r');
    case CLASS_LETTER: return (code | 0x20) >= 'a' && (code | 0x20) <= 'z';
    case CLASS_PUNCTUATION:
        return code > ' ' && code < 0x7F && !byte_class_has(CLASS_LETTER, byte) &&
               !byte_class_has(CLASS_DIGIT, byte);
    default: return code >= 0x80;
    }
}

static unsigned last_state(const Automaton *automaton, Str text) {
    unsigned state = 0;
    for (size_t i = 0; i < text.size; i++)
        state = automaton->next[state][automaton->symbol_of[(unsigned char)text.data[i]]];
    return state;
}

bool automaton_accepts(const Automaton *automaton, Str text) {
    return automaton->accepting >> last_state(automaton, text) & 1;
}

double automaton_cost(const Automaton *automaton) {
    double cost = 0;
    for (size_t state = 0; state < automaton->states; state++) {
        const uint8_t *next = automaton->next[state];
        cost += state_cost + (next[0] != state ? move_cost : 0);
        for (size_t symbol = 1; symbol < automaton->symbols; symbol++)
            cost += next[symbol] != next[0] ? move_cost : 0;
    }
    return cost;
}

// A bit for each state and symbol.
typedef uint64_t MoveSet;

static MoveSet move_bit(size_t state, size_t symbol) {
    return (MoveSet)1 << (state * MAX_SYMBOLS + symbol);
}

typedef struct {
    AutomatonExamples words; // the texts as symbols, the shortest first
    Automaton automaton;
    size_t steps;
} Learner;

typedef struct {
    MoveSet set;   // that have a move of their own; the others follow symbol 0, or else stay
    MoveSet fixed; // those, and the ones that were passed over
    size_t moves_left;
} Choices;

static int size_of(MoveSet moves) {
    return __builtin_popcountll(moves);
}

// Says whether two texts conflict, and gives the open moves that could part them. If none do, it
// sets the accepting states.
static bool find_conflict(Learner *learner, Choices choices, MoveSet *open) {
    Automaton *automaton = &learner->automaton;
    MoveSet tightest[MAX_STATES][2] = {0};
    unsigned reached[2] = {0};
    bool has_conflict = false;
    for (size_t i = 0, end = learner->words.count; i < end; i++) {
        const AutomatonExample *word = &learner->words.items[i];
        MoveSet taken = 0;
        size_t state = 0;
        for (size_t at = 0; at < word->text.size; at++) {
            size_t symbol = (unsigned char)word->text.data[at];
            MoveSet own = move_bit(state, symbol);
            taken |= choices.set & own ? 0 : own | move_bit(state, 0);
            state = automaton->next[state][symbol];
        }
        learner->steps += word->text.size + 1;
        taken &= ~choices.fixed;
        bool side = word->is_accepted;
        if (!(reached[side] >> state & 1) || size_of(taken) < size_of(tightest[state][side]))
            tightest[state][side] = taken;
        reached[side] |= 1U << state;
        if (!(reached[!side] >> state & 1))
            continue;
        taken |= tightest[state][!side];
        *open = has_conflict && size_of(*open) <= size_of(taken) ? *open : taken;
        end = *open == 0 || choices.moves_left == 0 ? 0 : MIN(end, i + LOOK_AHEAD);
        has_conflict = true;
    }
    automaton->accepting = (uint8_t)reached[true];
    return has_conflict;
}

static void set_move(Automaton *automaton, MoveSet set, size_t state, size_t symbol,
                     size_t target) {
    for (size_t each = 0; each < MAX_SYMBOLS; each++)
        if (each == symbol || (symbol == 0 && !(set & move_bit(state, each))))
            automaton->next[state][each] = (uint8_t)target;
}

static bool search(Learner *learner, Choices choices) {
    Automaton *automaton = &learner->automaton;
    MoveSet open = 0;
    if (!find_conflict(learner, choices, &open))
        return true;
    uint8_t states = automaton->states;
    for (; open && choices.moves_left > 0 && learner->steps < MOST_STEPS; open &= open - 1) {
        size_t index = (size_t)__builtin_ctzll(open);
        size_t state = index / MAX_SYMBOLS;
        size_t symbol = index % MAX_SYMBOLS;
        size_t before = automaton->next[state][symbol];
        choices.fixed |= move_bit(state, symbol);
        Choices further = {choices.set | move_bit(state, symbol), choices.fixed,
                           choices.moves_left - 1};
        for (size_t target = 0; target <= states && target < MAX_STATES; target++) {
            automaton->states = (uint8_t)MAX(states, target + 1);
            set_move(automaton, choices.set, state, symbol, target);
            if (target != before && search(learner, further))
                return true;
        }
        automaton->states = states;
        set_move(automaton, choices.set, state, symbol, before);
    }
    return false;
}

static Automaton blank(Str bytes, bool has_classes) {
    Automaton automaton = {.states = 1, .symbols = 1};
    for (int class = 0; has_classes && class < PLAIN_CLASSES; class ++, automaton.symbols++)
        for (unsigned byte = 0; byte < 256; byte++)
            if (byte_class_has((ByteClass) class, (char)byte))
                automaton.symbol_of[byte] = automaton.symbols;
    for (size_t i = 0; i < MIN(bytes.size, OWN_BYTES); i++)
        automaton.symbol_of[(unsigned char)bytes.data[i]] = automaton.symbols++;
    for (size_t state = 0; state < MAX_STATES; state++)
        memset(automaton.next[state], (int)state, MAX_SYMBOLS);
    return automaton;
}

static int compare_examples(const void *left, const void *right) {
    const AutomatonExample *a = left;
    const AutomatonExample *b = right;
    if (a->text.size != b->text.size)
        return ORDER(a->text.size, b->text.size);
    return a->text.size ? memcmp(a->text.data, b->text.data, a->text.size) : 0;
}

// False when texts of both sides have the same symbols.
static bool translate_examples(Arena *arena, AutomatonExamples examples, bool ignores_rest,
                               Learner *learner) {
    Map known = {0};
    array_each (example, &examples) {
        char *symbols = NEW_ARRAY(arena, char, example->text.size + 1);
        Str word = {symbols, 0};
        for (size_t i = 0; i < example->text.size; i++) {
            symbols[word.size] =
                (char)learner->automaton.symbol_of[(unsigned char)example->text.data[i]];
            word.size += symbols[word.size] != 0 || !ignores_rest;
        }
        const AutomatonExample *same = map_get(&known, word);
        if (same && same->is_accepted != example->is_accepted)
            return false;
        if (!same)
            array_push(arena, &learner->words, (AutomatonExample){word, example->is_accepted});
        map_put(arena, &known, word, example);
    }
    array_sort(&learner->words, compare_examples);
    return true;
}

static bool deepen(Arena *arena, AutomatonExamples examples, bool ignores_rest, Automaton start,
                   Automaton *found) {
    Learner learner = {.automaton = start};
    MoveSet fixed = 0;
    for (size_t state = 0; ignores_rest && state < MAX_STATES; state++)
        fixed |= move_bit(state, 0);
    if (!translate_examples(arena, examples, ignores_rest, &learner))
        return false;
    for (size_t moves = 1; moves <= MOST_MOVES && learner.steps < MOST_STEPS; moves++)
        if (search(&learner, (Choices){.fixed = fixed, .moves_left = moves})) {
            *found = learner.automaton;
            return true;
        }
    return false;
}

// Leaves out each byte that the texts can be told apart without.
static Automaton with_fewest_bytes(Arena *arena, AutomatonExamples examples, Str bytes) {
    Automaton automaton = blank(bytes, false);
    for (size_t i = MIN(bytes.size, OWN_BYTES); i-- > 0;) {
        Learner learner = {.automaton = automaton};
        learner.automaton.symbol_of[(unsigned char)bytes.data[i]] = 0;
        if (translate_examples(arena, examples, true, &learner))
            automaton = learner.automaton;
    }
    return automaton;
}

// Most patterns ignore all but a few bytes, and the search for those is far the shortest.
bool automaton_learn(Arena *arena, AutomatonExamples examples, Str bytes, Automaton *automaton) {
    return deepen(arena, examples, true, with_fewest_bytes(arena, examples, bytes), automaton) ||
           deepen(arena, examples, true, blank(bytes, false), automaton) ||
           deepen(arena, examples, false, blank(bytes, false), automaton) ||
           deepen(arena, examples, false, blank(bytes, true), automaton);
}
