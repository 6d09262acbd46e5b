// Each evaluation gets an empty environment, whose variables are made when they are first read.
#include "oracle/relation/script.h"

#include "oracle/relation/script_library.h"

#include <assert.h>
#include <ctype.h>
#include <lauxlib.h>
#include <string.h>
#include <threads.h>

enum { MEMORY_LIMIT = 64 << 20, STEP_LIMIT = 5000000 };

struct ScriptState {
    lua_State *lua;
    mtx_t lock;
    size_t memory;
    int library;

    // Of the evaluation under way.
    Arena *arena;
    const ScriptExpression *compiled;
    Values variables;
    uint64_t seed;
    ScriptResult evaluation;
};

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    ScriptState *script = context;
    size_t others = script->memory - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        script->memory = others;
        return NULL;
    }
    void *moved = size <= MEMORY_LIMIT - others ? realloc(block, size) : NULL;
    script->memory = moved ? others + size : script->memory;
    return moved;
}

static ScriptState *script_of(lua_State *lua) {
    void *script;
    lua_getallocf(lua, &script);
    return script;
}

ScriptState *script_open(void) {
    ScriptState *script = calloc(1, sizeof *script);
    assert(script);
    script->lua = lua_newstate(allocate, script);
    assert(script->lua);
    mtx_init(&script->lock, mtx_plain);
    script_push_library(script->lua);
    script->library = luaL_ref(script->lua, LUA_REGISTRYINDEX);
    return script;
}

void script_close(ScriptState *script) {
    if (!script)
        return;
    lua_close(script->lua);
    mtx_destroy(&script->lock);
    free(script);
}

// Lua starts a message with the chunk's name, which is empty, and a line.
static const char *take_message(lua_State *lua, Arena *arena) {
    const char *message = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "it raised an error";
    const char *space = message[0] == ':' ? strchr(message, ' ') : NULL;
    message = str_terminated(arena, str_of(space ? space + 1 : message));
    lua_settop(lua, 0);
    return message;
}

const char *script_compile(ScriptState *script, Arena *arena, const char *text,
                           ScriptExpression *compiled) {
    const char *chunk = format(arena, "return %s", text);
    mtx_lock(&script->lock);
    bool is_loaded = luaL_loadbufferx(script->lua, chunk, strlen(chunk), "=", "t") == LUA_OK;
    const char *message = is_loaded ? NULL : take_message(script->lua, arena);
    if (is_loaded)
        *compiled = (ScriptExpression){luaL_ref(script->lua, LUA_REGISTRYINDEX), text};
    mtx_unlock(&script->lock);
    return message;
}

// A field may have a name of the library's, such as `max`. It yields where that is called or
// indexed.
static bool is_used_as_library(const char *text, const char *name) {
    size_t size = strlen(name);
    for (const char *at = text; (at = strstr(at, name)); at += size) {
        const char *after = at + size + strspn(at + size, " ");
        bool starts_word =
            at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == '.');
        if (starts_word && (after[0] == '(' || (after[0] == '.' && after[1] != '.')))
            return true;
    }
    return false;
}

static int look_up(lua_State *lua) {
    ScriptState *script = script_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script->library);
    bool is_library = lua_getfield(lua, -1, name) != LUA_TNIL;
    array_each (variable, &script->variables) {
        if (!str_is(variable->key, name) ||
            (is_library && is_used_as_library(script->compiled->text, name)))
            continue;
        script_push_value(lua, variable);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, 1, name);
        return 1;
    }
    if (is_library)
        return 1;
    script->evaluation.status = EVALUATION_MISNAMED;
    return lua_pushvalue(lua, 2), lua_error(lua);
}

static void run_out_of_steps(lua_State *lua, lua_Debug *where) {
    (void)where;
    script_of(lua)->evaluation.status = EVALUATION_EXHAUSTED;
    luaL_error(lua, "it did not end within %d steps", STEP_LIMIT);
}

static void seed_random(lua_State *lua, const ScriptState *script) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script->library);
    lua_getfield(lua, -1, "math");
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, (lua_Integer)script->seed);
    lua_call(lua, 1, 0);
}

static int evaluate(lua_State *lua) {
    ScriptState *script = script_of(lua);
    if (strstr(script->compiled->text, "random"))
        seed_random(lua, script);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script->compiled->reference);
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, look_up);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setupvalue(lua, -2, 1);
    lua_call(lua, 0, 1);
    script->evaluation.value = script_to_value(lua, -1, script->arena);
    return 0;
}

ScriptResult script_evaluate(ScriptState *script, Arena *arena, const ScriptExpression *compiled,
                             Values variables, uint64_t seed) {
    mtx_lock(&script->lock);
    script->arena = arena;
    script->compiled = compiled;
    script->variables = variables;
    script->seed = seed;
    script->evaluation = (ScriptResult){EVALUATED};
    lua_sethook(script->lua, run_out_of_steps, LUA_MASKCOUNT, STEP_LIMIT);
    lua_pushcfunction(script->lua, evaluate);
    int status = lua_pcall(script->lua, 0, 0, 0);
    ScriptResult evaluation = script->evaluation;
    if (status != LUA_OK)
        evaluation.message = take_message(script->lua, arena);
    if (status != LUA_OK && evaluation.status == EVALUATED)
        evaluation.status = status == LUA_ERRMEM ? EVALUATION_EXHAUSTED : EVALUATION_FAILED;
    mtx_unlock(&script->lock);
    return evaluation;
}
