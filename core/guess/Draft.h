#pragma once
#include "core/guess/Inference.h"

namespace wb::guess {
/// What is known before any guess.
struct Problem {
    const Signature& signature;
    const KernelResources& resources;
    const LaunchSpec& given;
    const Path& folder;
    const Trial& trial;

    const KernelHints& hints() const { return signature.hints; }
    bool isGiven(const std::string& key) const { return !given.text(key).empty(); }
    const Argument* argument(const std::string& name) const;
    /// As against a shared or local array.
    bool isAboutBuffer(const Finding& fault) const;
    /// A buffer that the user has given no extents.
    bool needsShape(const Argument& buffer) const;
    uint64_t mostThreads() const;
};

struct Guess {
    std::string text;
    std::string reason;
};
using Guesses = std::map<std::string, Guess>; ///< By field key.

/// What guessed integer inputs hold. They may be codes, links or flags.
enum class Integers { Usual, Small, MinusOne, Zeros };

/// A launch without its buffers, which follow from a trial.
struct Draft {
    Guesses fields;
    std::vector<std::string> sizes; ///< The fastest axis first.
    std::vector<std::string> ownSizes;
    std::vector<std::string> freeSizes;                     ///< Those sizes that are numbers of our choosing.
    std::vector<std::string> settings;                      ///< Integers that nothing but their names tells us about.
    std::vector<std::string> pitches;                       ///< Those that we took for the distance between rows.
    std::map<std::string, std::vector<std::string>> shapes; ///< Of the buffers that the source gives one.
    std::map<std::string, std::string> contents;            ///< Likewise.
    Integers integers = Integers::Usual;
    bool isBlockStated = false;
    bool isSharedStated = false;
    bool isFromSite = false;

    /// Unless the field has a guess already.
    void guess(const std::string& key, std::string text, std::string reason);
    /// The user's fields, and the guesses for the rest.
    LaunchSpec spec(const Problem& problem) const;
};

/// Each level of `shrinking` asks for about a quarter of the work.
Draft draftFor(const Problem& problem, int shrinking);
/// Its parts, in their order. Each leaves alone what is guessed already.
void takeSizesFromBuffers(const Problem& problem, Draft& draft);
void draftFromSite(const Problem& problem, const LaunchSite& site, int shrinking, Draft& draft);
void draftBlock(const Problem& problem, Draft& draft);
/// By the kernel's guards and strides.
Guess gridFromKernel(const Problem& problem, const Draft& draft);

bool isPitch(const KernelHints& hints, const std::string& name);
/// "4, 3" for {"4", "3", "1"}
std::string listOf(std::vector<std::string> axes);
bool isListed(const std::vector<std::string>& list, const std::string& name);
} // namespace wb::guess
