// On Windows, an engine's threads run below normal priority, and the game's own is left alone.

#include <windows.h>

#include <tlhelp32.h>

#include "support.h"

static int lowered_threads(void) {
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    int count = 0;
    for (BOOL more = Thread32First(threads, &entry); more; more = Thread32Next(threads, &entry)) {
        if (entry.th32OwnerProcessID != GetCurrentProcessId()) continue;
        HANDLE thread = OpenThread(THREAD_QUERY_INFORMATION, FALSE, entry.th32ThreadID);
        count += GetThreadPriority(thread) == THREAD_PRIORITY_BELOW_NORMAL;
        CloseHandle(thread);
    }
    CloseHandle(threads);
    return count;
}

int main(void) {
    TownsfolkEngine engine;
    check(townsfolk_engine_start("{\"threads\": 3, \"device\": \"cpu\"}", &engine));
    for (int tries = 0; lowered_threads() != 3; tries++) {
        if (tries == 100) fail("the engine's three threads do not all give way");
        Sleep(100);
    }
    if (GetThreadPriority(GetCurrentThread()) != THREAD_PRIORITY_NORMAL) fail("the game's thread was lowered");
    townsfolk_free(engine);
    return EXIT_SUCCESS;
}
