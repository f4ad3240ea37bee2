#pragma once
#include <map>
#include <set>
#include <string>

namespace wb::ptx {
/// Joins the PTX of several source files into one text. Earlier parts never change, so the text only grows.
class Linker {
public:
    /// The names of one part that are different in the whole, since an earlier part had them too.
    using Renamings = std::map<std::string, std::string, std::less<>>;

    /// Only a relocatable part shares its visible functions and variables with the others.
    Renamings add(std::string_view part, bool isRelocatable);
    const std::string& text() const { return m_text; }
    /// The source files that its line information names.
    const std::set<std::string>& files() const { return m_files; }

private:
    std::string m_text;
    std::set<std::string> m_files;
    std::set<std::string, std::less<>> m_privateNames;
    std::set<std::string, std::less<>> m_sharedNames;
    int m_fileCount = 0;
    int m_partCount = 0;
};

/// The symbols of the kernels that a text defines.
std::set<std::string> kernelsIn(std::string_view text);
} // namespace wb::ptx
