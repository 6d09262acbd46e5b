// What expressions can use of Lua, and how data go in and out. Each may raise a Lua error.
#pragma once

#include "base/value.h"

#include <lua.h>

// Pushes the table of all that an expression may name besides its variables.
void script_push_library(lua_State *lua);
// Lists and maps become tables that `==` compares by content.
void script_push_value(lua_State *lua, const Value *value);
Value script_to_value(lua_State *lua, int index, Arena *arena);
