#pragma once
#include "core/explain/Finding.h"

namespace wb {
struct RepairedText {
    struct Change {
        int line = 0;
        std::string what; ///< "typographic quotes"
    };
    std::string text; ///< It has the same lines as before.
    std::vector<Change> changes;

    /// "typographic quotes (line 3), line numbers (12 lines)"
    std::string summary() const;
};

/// Undoes what web pages, PDFs, forums and chats do to code, where that is certain. Strings, comments and code that is
/// intact never change.
RepairedText repairPaste(std::string_view text);
/// These say what was repaired, or what could be.
Finding repairedFinding(const RepairedText& repaired, const std::string& file);
Finding damageFinding(const RepairedText& repairable, const std::string& file);
} // namespace wb
