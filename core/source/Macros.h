#pragma once
#include "core/source/Translation.h"

#include <functional>

namespace wb {
/// The user's own macros. libclang shows no expansion of code that it cannot parse, and most launchers are such code.
class Macros {
public:
    struct Definition {
        const UserFile* file = nullptr;
        uint32_t offset = 0;
        bool takesArguments = false;
        std::vector<std::string_view> parameters;
        Tokens body;
    };
    using Filter = std::function<bool(std::string_view name)>;

    explicit Macros(const Translation& translation);

    /// The one in force at that place, as far as the order within a file tells, or null.
    const Definition* find(std::string_view name, const UserFile* file = nullptr, uint32_t offset = UINT32_MAX) const;
    /// What a macro wrote has the offset of the macro's use. Names that `isKept` accepts are not expanded. An
    /// expansion that runs away is cut short.
    std::vector<Token> expanded(const UserFile& file, Tokens tokens, const Filter& isKept = {}) const;

private:
    class Expansion;
    std::multimap<std::string_view, Definition> m_definitions;
    mutable std::deque<std::string> m_pasted; ///< The text of the tokens that ## has made.
};
} // namespace wb
