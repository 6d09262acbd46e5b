// States are eliminated one by one, each time the one that makes the least text.
#include "explain/print/regex_tree.h"

#include <string.h>

enum { START = MAX_STATES, END, NODES };

static const RegexTree empty = {REGEX_EMPTY};

static const RegexTree *make(Arena *arena, RegexTreeKind kind, const RegexTree *a,
                             const RegexTree *b) {
    RegexTree *pattern = NEW(arena, RegexTree);
    *pattern = (RegexTree){kind, a, b, .size = 1 + a->size + (b ? b->size : 0)};
    return pattern;
}

static const RegexTree *then(Arena *arena, const RegexTree *a, const RegexTree *b) {
    if (!a || !b)
        return NULL;
    return a == &empty ? b : b == &empty ? a : make(arena, REGEX_CONCAT, a, b);
}

static const RegexTree *either(Arena *arena, const RegexTree *a, const RegexTree *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    if (a->kind != REGEX_SET || b->kind != REGEX_SET)
        return a == &empty ? make(arena, REGEX_UNION, b, a) : make(arena, REGEX_UNION, a, b);
    RegexTree *both = arena_copy(arena, a, sizeof *a);
    for (size_t byte = 0; byte < 256; byte++)
        both->has[byte] |= b->has[byte];
    return both;
}

typedef struct {
    const RegexTree *edges[NODES][NODES];
} StateGraph;

static StateGraph graph_of(Arena *arena, const Automaton *automaton) {
    StateGraph graph = {.edges[START][0] = &empty};
    for (size_t state = 0; state < automaton->states; state++) {
        RegexTree *sets[MAX_STATES] = {0};
        for (size_t byte = 0; byte < 256; byte++) {
            size_t next = automaton->next[state][automaton->symbol_of[byte]];
            if (!sets[next])
                sets[next] =
                    arena_copy(arena, &(RegexTree){REGEX_SET, .size = 1}, sizeof(RegexTree));
            sets[next]->has[byte] = true;
            graph.edges[state][next] = sets[next];
        }
        graph.edges[state][END] = automaton->accepting >> state & 1 ? &empty : NULL;
    }
    return graph;
}

static size_t growth(const StateGraph *graph, size_t state) {
    size_t size = 0;
    for (size_t from = 0; from < NODES; from++)
        for (size_t to = 0; from != state && graph->edges[from][state] && to < NODES; to++)
            if (to != state && graph->edges[state][to])
                size += 1 + graph->edges[from][state]->size + graph->edges[state][to]->size;
    return size;
}

static void eliminate(Arena *arena, StateGraph *graph, size_t state) {
    const RegexTree *loop = graph->edges[state][state];
    loop = loop ? make(arena, REGEX_STAR, loop, NULL) : &empty;
    graph->edges[state][state] = NULL;
    for (size_t from = 0; from < NODES; from++) {
        const RegexTree *into = then(arena, graph->edges[from][state], loop);
        graph->edges[from][state] = NULL;
        for (size_t to = 0; into && to < NODES; to++)
            graph->edges[from][to] =
                either(arena, graph->edges[from][to], then(arena, into, graph->edges[state][to]));
    }
    memset(graph->edges[state], 0, sizeof graph->edges[state]);
}

const RegexTree *regex_tree_of(Arena *arena, const Automaton *automaton) {
    StateGraph graph = graph_of(arena, automaton);
    bool is_gone[MAX_STATES] = {0};
    for (size_t left = automaton->states; left > 0; left--) {
        // The first state goes last, so that the pattern reads from the start.
        size_t best = 0;
        for (size_t state = 1; state < automaton->states; state++)
            if (!is_gone[state] && (best == 0 || growth(&graph, state) < growth(&graph, best)))
                best = state;
        eliminate(arena, &graph, best);
        is_gone[best] = true;
    }
    return graph.edges[START][END];
}

static size_t set_size(const RegexTree *set) {
    size_t size = 0;
    for (size_t byte = 0; byte < 256; byte++)
        size += set->has[byte];
    return size;
}

bool regex_tree_is_anything(const RegexTree *pattern) {
    return pattern->kind == REGEX_STAR && pattern->first->kind == REGEX_SET &&
           set_size(pattern->first) == 256;
}

static void write_byte(Buffer *out, size_t byte, const char *special) {
    if (byte < ' ' || byte > '~')
        buffer_format(out, "\\x%02zx", byte);
    else
        buffer_format(out, "%s%c", strchr(special, (int)byte) ? "\\" : "", (int)byte);
}

static void write_set(Buffer *out, const RegexTree *set) {
    size_t size = set_size(set);
    bool is_negated = size > 128;
    if (size == 256) {
        buffer_add_byte(out, '.');
        return;
    }
    buffer_add_string(out, size == 1 ? "" : is_negated ? "[^" : "[");
    for (size_t byte = 0; byte < 256; byte++) {
        if (set->has[byte] == is_negated)
            continue;
        write_byte(out, byte, size == 1 ? "\\/^$.|?*+()[]{}" : "\\/^-[]");
        size_t last = byte;
        while (last < 255 && set->has[last + 1] != is_negated)
            last++;
        if (last > byte + 1) {
            buffer_add_byte(out, '-');
            byte = last - 1;
        }
    }
    buffer_add_string(out, size == 1 ? "" : "]");
}

// `within` is the kind of the pattern around it.
static void write_pattern(Buffer *out, const RegexTree *pattern, RegexTreeKind within) {
    bool is_optional = pattern->second == &empty;
    bool has_brackets = within == REGEX_STAR ? pattern->kind != REGEX_SET
                                             : within == REGEX_CONCAT &&
                                                   pattern->kind == REGEX_UNION && !is_optional;
    buffer_add_string(out, has_brackets ? "(" : "");
    if (pattern->kind == REGEX_SET) {
        write_set(out, pattern);
    } else if (pattern->kind == REGEX_STAR || is_optional) {
        write_pattern(out, pattern->first, REGEX_STAR);
        buffer_add_byte(out, is_optional ? '?' : '*');
    } else if (pattern->kind != REGEX_EMPTY) {
        write_pattern(out, pattern->first, pattern->kind);
        buffer_add_string(out, pattern->kind == REGEX_UNION ? "|" : "");
        write_pattern(out, pattern->second, pattern->kind);
    }
    buffer_add_string(out, has_brackets ? ")" : "");
}

typedef Array(const RegexTree *) RegexTrees;

static void flatten(Arena *arena, const RegexTree *pattern, RegexTrees *steps) {
    if (pattern->kind != REGEX_CONCAT) {
        array_push(arena, steps, pattern);
        return;
    }
    flatten(arena, pattern->first, steps);
    flatten(arena, pattern->second, steps);
}

const char *regex_tree_text(Arena *arena, const RegexTree *pattern) {
    RegexTrees steps = {0};
    flatten(arena, pattern, &steps);
    bool is_open = regex_tree_is_anything(array_last(&steps));
    Buffer out = {.arena = arena};
    buffer_add_byte(&out, '^');
    for (size_t i = 0; i < steps.count - is_open; i++)
        write_pattern(&out, steps.items[i], REGEX_CONCAT);
    buffer_add_string(&out, is_open ? "" : "$");
    return buffer_str(&out).data;
}
