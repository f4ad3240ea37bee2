#pragma once
#include "core/source/Translation.h"

#include <set>

namespace wb {
/// Follows threadIdx and blockIdx through a kernel's assignments. It works on tokens, because Clang drops the
/// expressions that call what only NVRTC's headers declare. Its results are guesses, and are used as such.
class IndexFlow {
public:
    /// `definitions` holds the macros and helper functions that the kernel may use.
    IndexFlow(Tokens kernel, const std::multimap<std::string, Tokens, std::less<>>& definitions);

    /// Needs `hints.constants`.
    void addHints(const std::vector<Argument>& arguments, KernelHints& hints) const;
    /// Whether some subscript of the array takes a different value in each thread of a block.
    bool isIndexedByThread(std::string_view array) const;

private:
    struct Value {
        uint32_t dependsOn = 0;
        std::set<std::string_view> sources;     ///< Every name that flows into it.
        std::set<std::string_view> multipliers; ///< Those that stood next to a "*".
        bool isLoaded = false;
    };

    Value valueOf(Tokens expression) const;
    void assign(std::string_view name, Tokens expression);
    std::vector<Tokens> subscriptsOf(std::string_view array) const;
    void addBounds(const std::set<std::string, std::less<>>& limits, KernelHints& hints) const;
    void addTileSizes(KernelHints& hints) const;

    Tokens m_tokens;
    std::map<std::string, Value, std::less<>> m_values;
};
} // namespace wb
