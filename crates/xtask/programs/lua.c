/* Runs the Lua script that its argument names. */
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

int main(int count, char **words) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    if (count != 2 || luaL_dofile(lua, words[1])) {
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
        return 1;
    }
    lua_close(lua);
    return 0;
}
