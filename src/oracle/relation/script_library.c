#include "oracle/relation/script_library.h"

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>
#include <string.h>

enum { DEEPEST = 200, ROOM = 8 };
static const char by_content[] = "darn.data";
static const double default_tolerance = 1e-6;

static void descend(lua_State *lua, int depth) {
    if (depth > DEEPEST)
        luaL_error(lua, "a table holds itself, or nests too deeply");
    luaL_checkstack(lua, ROOM, NULL);
}

static void new_table(lua_State *lua) {
    luaL_checkstack(lua, ROOM, NULL);
    lua_newtable(lua);
    luaL_setmetatable(lua, by_content);
}

void script_push_value(lua_State *lua, const Value *value) {
    double number;
    if (value->kind == VALUE_BOOLEAN)
        lua_pushboolean(lua, value->integer != 0);
    else if (value->kind == VALUE_INTEGER && value->digits.size == 0)
        lua_pushinteger(lua, value->integer);
    else if (value_number(value, &number))
        lua_pushnumber(lua, number);
    else if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        lua_pushlstring(lua, value->text.data, value->text.size);
    else if (value_has_items(value))
        new_table(lua);
    else
        lua_pushnil(lua);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        if (value_has_keys(value))
            lua_pushlstring(lua, item->key.data, item->key.size);
        else
            lua_pushinteger(lua, (lua_Integer)i + 1);
        script_push_value(lua, item);
        // A nil would end the list.
        if (lua_isnil(lua, -1) && !value_has_keys(value)) {
            lua_pop(lua, 1);
            lua_pushlightuserdata(lua, NULL);
        }
        lua_rawset(lua, -3);
    }
}

static Str text_at(lua_State *lua, int index) {
    Str text;
    text.data = lua_tolstring(lua, index, &text.size);
    return text;
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const Value *)a)->key.data, ((const Value *)b)->key.data);
}

static Value to_value(lua_State *lua, int index, Arena *arena, int depth) {
    switch (lua_type(lua, index)) {
    case LUA_TNIL:
    case LUA_TLIGHTUSERDATA: return (Value){VALUE_NULL};
    case LUA_TBOOLEAN: return (Value){VALUE_BOOLEAN, .integer = lua_toboolean(lua, index)};
    case LUA_TNUMBER:
        return lua_isinteger(lua, index)
                   ? (Value){VALUE_INTEGER, .integer = lua_tointeger(lua, index)}
                   : (Value){VALUE_FLOAT, .real = lua_tonumber(lua, index)};
    case LUA_TSTRING: return (Value){VALUE_TEXT, .text = str_copy(arena, text_at(lua, index))};
    case LUA_TTABLE: break;
    default: luaL_error(lua, "a %s is no value", luaL_typename(lua, index));
    }
    descend(lua, depth);
    index = lua_absindex(lua, index);
    Value whole = {VALUE_LIST, .items = {0}};
    for (lua_Integer i = 1; lua_rawgeti(lua, index, i) != LUA_TNIL; i++, lua_pop(lua, 1))
        array_push(arena, &whole.items, to_value(lua, -1, arena, depth + 1));
    if (whole.items.count) {
        lua_pop(lua, 1);
        return whole;
    }
    for (; lua_next(lua, index); lua_pop(lua, 2)) {
        whole.kind = VALUE_MAP;
        array_push(arena, &whole.items, to_value(lua, -1, arena, depth + 1));
        luaL_tolstring(lua, -2, NULL);
        array_last(&whole.items).key = str_copy(arena, text_at(lua, -1));
    }
    array_sort(&whole.items, by_key);
    return whole;
}

Value script_to_value(lua_State *lua, int index, Arena *arena) {
    return to_value(lua, index, arena, 0);
}

// The words of a text as a list, each a number where it is one.
static void push_words(lua_State *lua, int index) {
    Str text = text_at(lua, index);
    new_table(lua);
    lua_Integer count = 0;
    for (Str spelled; str_next_word(&text, &spelled);) {
        Value word = {VALUE_TEXT, .text = spelled};
        value_parse_number(word.text, &word);
        script_push_value(lua, &word);
        lua_rawseti(lua, -2, ++count);
    }
}

static int call_words(lua_State *lua) {
    luaL_checkstring(lua, 1);
    push_words(lua, 1);
    return 1;
}

// A program prints a list as words, so such text stands in for one.
static void read_as_list(lua_State *lua, int index) {
    if (lua_type(lua, index) == LUA_TSTRING || lua_type(lua, index) == LUA_TNUMBER) {
        push_words(lua, index);
        lua_replace(lua, index);
    }
}

typedef struct {
    double whole, real; // for two whole numbers, and for any others; negative to ask for equal ones
} Tolerance;

static bool are_alike(lua_State *lua, int a, int b, Tolerance allowed, int depth) {
    double tolerance =
        lua_isinteger(lua, a) && lua_isinteger(lua, b) ? allowed.whole : allowed.real;
    if (tolerance >= 0 && lua_type(lua, a) == LUA_TNUMBER && lua_type(lua, b) == LUA_TNUMBER) {
        double left = lua_tonumber(lua, a);
        double right = lua_tonumber(lua, b);
        double size = fmax(1, fmax(fabs(left), fabs(right)));
        if (isfinite(size) && fabs(left - right) <= tolerance * size)
            return true;
    }
    if (!lua_istable(lua, a) || !lua_istable(lua, b))
        return lua_rawequal(lua, a, b);
    descend(lua, depth);
    int top = lua_gettop(lua);
    size_t unmatched = 0;
    for (lua_pushnil(lua); lua_next(lua, b); lua_pop(lua, 1))
        unmatched++;
    bool is_alike = true;
    for (lua_pushnil(lua); is_alike && lua_next(lua, a); lua_pop(lua, 2), unmatched--) {
        lua_pushvalue(lua, -2);
        lua_rawget(lua, b);
        is_alike = are_alike(lua, top + 2, top + 3, allowed, depth + 1);
    }
    lua_settop(lua, top);
    return is_alike && unmatched == 0;
}

static int call_same(lua_State *lua) {
    lua_settop(lua, 2);
    lua_pushboolean(lua, are_alike(lua, 1, 2, (Tolerance){-1, -1}, 0));
    return 1;
}

static int push_nearness(lua_State *lua, Tolerance tolerance) {
    lua_settop(lua, 2);
    if (lua_istable(lua, 1) != lua_istable(lua, 2))
        read_as_list(lua, lua_istable(lua, 1) ? 2 : 1);
    lua_pushboolean(lua, are_alike(lua, 1, 2, tolerance, 0));
    return 1;
}

static int call_near(lua_State *lua) {
    double tolerance = luaL_optnumber(lua, 3, default_tolerance);
    return push_nearness(lua, (Tolerance){tolerance, tolerance});
}

static int call_agree(lua_State *lua) {
    return push_nearness(lua, (Tolerance){-1, default_tolerance});
}

// It takes the list and the function in either order, and a lone number as it is.
static int call_map(lua_State *lua) {
    lua_settop(lua, 2);
    if (lua_isfunction(lua, 1))
        lua_rotate(lua, 1, 1);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    if (lua_type(lua, 1) == LUA_TNUMBER) {
        lua_rotate(lua, 1, 1);
        lua_call(lua, 1, 1);
        return 1;
    }
    read_as_list(lua, 1);
    luaL_checktype(lua, 1, LUA_TTABLE);
    new_table(lua);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, 1); i++) {
        lua_pushvalue(lua, 2);
        lua_rawgeti(lua, 1, i);
        lua_call(lua, 1, 1);
        lua_rawseti(lua, -2, i);
    }
    return 1;
}

// The items of each list, and each other value as it is, in one new list.
static int call_join(lua_State *lua) {
    int count = lua_gettop(lua);
    new_table(lua);
    lua_Integer size = 0;
    for (int index = 1; index <= count; index++) {
        bool is_list = lua_istable(lua, index);
        for (lua_Integer i = 1; i <= (is_list ? (lua_Integer)lua_rawlen(lua, index) : 1); i++) {
            if (is_list)
                lua_rawgeti(lua, index, i);
            else
                lua_pushvalue(lua, index);
            lua_rawseti(lua, -2, ++size);
        }
    }
    return 1;
}

static void push_items(lua_State *lua, lua_Integer first, lua_Integer count, lua_Integer step) {
    new_table(lua);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, 1, first + i * step);
        lua_rawseti(lua, -2, i + 1);
    }
}

static int call_slice(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer size = (lua_Integer)lua_rawlen(lua, 1);
    lua_Integer first = MAX(luaL_checkinteger(lua, 2), 1);
    lua_Integer last = MAX(MIN(luaL_optinteger(lua, 3, size), size), 0);
    push_items(lua, first, last - first + 1, 1);
    return 1;
}

static int call_reversed(lua_State *lua) {
    if (lua_type(lua, 1) == LUA_TSTRING) {
        lua_getfield(lua, 1, "reverse");
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 1);
        return 1;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer size = (lua_Integer)lua_rawlen(lua, 1);
    push_items(lua, size, size, -1);
    return 1;
}

// Takes several values, or one list of them.
static int push_extreme(lua_State *lua, bool is_least) {
    call_join(lua);
    int list = lua_gettop(lua);
    lua_rawgeti(lua, list, 1);
    for (lua_Integer i = 2; i <= (lua_Integer)lua_rawlen(lua, list); i++) {
        lua_rawgeti(lua, list, i);
        if (is_least ? lua_compare(lua, -1, -2, LUA_OPLT) : lua_compare(lua, -2, -1, LUA_OPLT))
            lua_replace(lua, -2);
        else
            lua_pop(lua, 1);
    }
    return 1;
}

static int call_min(lua_State *lua) {
    return push_extreme(lua, true);
}

static int call_max(lua_State *lua) {
    return push_extreme(lua, false);
}

static void copy_field(lua_State *lua, int from, const char *name, int to) {
    lua_getfield(lua, from, name);
    lua_setfield(lua, to, name);
}

void script_push_library(lua_State *lua) {
    static const luaL_Reg own[] = {
        {"min", call_min},     {"max", call_max},     {"map", call_map},
        {"near", call_near},   {"agree", call_agree}, {"same", call_same},
        {"words", call_words}, {"join", call_join},   {"reversed", call_reversed},
        {"slice", call_slice}, {NULL, NULL},
    };
    static const luaL_Reg modules[] = {{"math", luaopen_math},
                                       {"string", luaopen_string},
                                       {"table", luaopen_table},
                                       {"utf8", luaopen_utf8}};
    // Without pcall, nothing can outlast the step limit.
    static const char *const basics[] = {"assert", "error",    "ipairs",   "next", "pairs",
                                         "select", "tonumber", "tostring", "type"};
    luaL_newmetatable(lua, by_content);
    lua_pushcfunction(lua, call_same);
    lua_setfield(lua, -2, "__eq");
    lua_pop(lua, 1);
    luaL_newlib(lua, own);
    int library = lua_gettop(lua);
    lua_pushlightuserdata(lua, NULL);
    lua_setfield(lua, library, "null");
    luaL_requiref(lua, LUA_GNAME, luaopen_base, false);
    for (size_t i = 0; i < COUNT_OF(basics); i++)
        copy_field(lua, -1, basics[i], library);
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        luaL_requiref(lua, modules[i].name, modules[i].func, false);
        lua_setfield(lua, library, modules[i].name);
    }
    lua_getfield(lua, library, "math");
    copy_field(lua, -1, "abs", library);
    lua_settop(lua, library);
}
