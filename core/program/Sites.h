#pragma once
#include "core/source/Outline.h"

#include <deque>
#include <unordered_map>

struct Dwarf;

namespace wb::program {
/// The place in the user's source that led to a call.
struct Site {
    Location location;
    const CallSite* call = nullptr; ///< Null if the source does not make that call itself, as with Thrust's.

    bool dropsResult() const { return call && call->dropsResult; }
};

/// Finds sites by return addresses and debug information.
class Sites {
public:
    Sites(const std::vector<CallSite>& calls, std::vector<std::string> userFiles);

    /// `caller` is the return address of `function`. If that is in a library, the stack is searched.
    const Site& of(const void* caller, std::string_view function);
    /// From a signal handler.
    Location ofFault();
    /// Whether it is none of the system's or the toolkit's.
    bool isUsersFile(const std::string& path);

private:
    struct Object {
        Dwarf* dwarf = nullptr;
        uintptr_t base = 0;
    };
    const Location* locationOf(uintptr_t instruction);
    std::optional<Location> lookUp(uintptr_t instruction);
    uintptr_t firstUsersInstruction();
    const CallSite* callAt(const Location& location, std::string_view function);

    std::multimap<std::pair<std::string, int>, const CallSite*> m_calls;
    std::map<const CallSite*, int> m_claims;
    std::map<std::string, bool> m_isUsers;
    std::map<std::string, Object> m_objects;
    std::unordered_map<uintptr_t, std::optional<Location>> m_locations;
    std::unordered_map<uintptr_t, Site> m_sites;
};
} // namespace wb::program
