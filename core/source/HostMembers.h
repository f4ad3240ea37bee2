#pragma once
#include "core/source/Chunks.h"

namespace wb {
/// A member function that only the host has. NVRTC refuses to see one, yet a type without it may mean something else:
/// a constructor decides how objects begin, and a virtual function moves the data. So it stays declared, for the
/// device, and loses only its body. Device code that needs it then fails to link, as it fails to compile under nvcc.
struct HostMember {
    Tokens tokens;
    std::string_view name;
    size_t specifiers = 0; ///< Where `__device__` can stand, among the tokens.
    Tokens removed;        ///< Its body, or all of it if its declaration needs the host's types.
    bool isVirtual = false;

    bool isRemovedWhole() const { return removed.size() == tokens.size(); }
};

/// Those of nested classes too.
std::vector<HostMember> hostMembersOf(const ParsedSource& source, const Chunk& chunk);
/// The word `constexpr` of each function in the chunk that has no other claim to run on the device.
std::vector<const Token*> hostConstexprWordsOf(const ParsedSource& source, const Chunk& chunk);
} // namespace wb
