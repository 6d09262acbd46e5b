// A function's calls as fields under the code's own names. Only inputs/ uses this.
#pragma once

#include "inputs/domain.h"

typedef struct CallForm {
    bool has_keywords;
    bool *can_be_named; // by field: both versions take it as a keyword
    Map origins;        // the captured Input, by its origin
    Map states;         // the state_hash of each object, receiver and global that was captured
} CallForm;

// call_fields.c
// Sets the domain's `fields` and `form`, from its examples and the two functions of its clues.
void call_form_open(Arena *arena, Domain *domain);

// call_form.c
// As domain_split and domain_join, but the values need not fit their shapes.
bool call_form_split(const Domain *domain, Arena *arena, Input input, Values *values);
Input call_form_join(const Domain *domain, Arena *arena, Values values);

// call_state.c
// Whether a change to this value, or within it, makes a state that no caller may be able to.
bool value_is_state(const Value *value);
bool field_is_state(const Field *field);
// Notes the states among the values of a captured call.
void call_form_note_states(Arena *arena, const Domain *domain, Values values, CallForm *form);
// As domain_simplify, for a carved call.
Inputs call_form_simplify(const Domain *domain, Arena *arena, Input input);
