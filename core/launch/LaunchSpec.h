#pragma once
#include "core/support/Result.h"

#include <map>
#include <vector>

namespace wb {
/// A launch as the user wrote it, in expressions. What is empty or missing is inferred.
struct LaunchSpec {
    std::string kernel;
    std::string grid;
    std::string block;
    std::string shared;
    std::map<std::string, std::string> arguments;
    std::vector<std::string> defines;
    std::vector<std::string> flags;   ///< For the compiler.
    std::vector<std::string> sources; ///< The other files of a program. These paths start beside the source.
    std::vector<std::string> includeFolders;

    /// By the keys of `field` below, or by an argument's name.
    std::string text(const std::string& key) const;
    void set(const std::string& key, const std::string& text);
    /// Adds NAME or NAME=VALUE, in place of any earlier value.
    void define(const std::string& macro);
    bool operator==(const LaunchSpec&) const = default;
};

/// No argument can have these names.
namespace field {
constexpr const char* grid = "<grid>";
constexpr const char* block = "<block>";
constexpr const char* shared = "<shared>";
constexpr const char* defines = "<defines>";
constexpr const char* flags = "<flags>";
constexpr const char* sources = "<sources>";
constexpr const char* includeFolders = "<includes>";
} // namespace field

/// The launch of a whole program has this one argument: its command line, with quotes around words that have spaces.
constexpr const char* commandLineArgument = "argv";
std::vector<std::string> programArgumentsOf(const LaunchSpec& launch);

/// A launch may come from a stranger's file, so only flags that change the code, and touch no file, are passed on.
Result<> checkCompilerFlag(std::string_view flag);
Result<> checkDefine(std::string_view define);
} // namespace wb
