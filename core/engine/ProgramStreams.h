#pragma once
#include "core/support/Descriptor.h"
#include "core/support/Result.h"

#include <array>
#include <functional>
#include <thread>

namespace wb {
/// A program's standard input. Any thread may write to it.
class ProgramInput {
public:
    ProgramInput();

    /// With `waits`, blocks until the program has room for it. Returns false if not all was taken.
    bool write(std::string_view text, bool waits) const;
    /// The program reads the end of its input.
    void close() const;
    const Descriptor& programsEnd() const { return m_ends[1]; }

private:
    std::array<Descriptor, 2> m_ends;
};

using OutputHandler = std::function<void(std::string_view text, bool isError)>;

/// Takes what a program prints, as it prints it, and keeps it up to the limit.
class ProgramOutput {
public:
    /// With `passesAll`, nothing is cut: the handler gets it all, or without one it is all kept.
    ProgramOutput(OutputHandler handler, bool passesAll);
    ProgramOutput(const ProgramOutput&) = delete;
    ProgramOutput& operator=(const ProgramOutput&) = delete;
    ~ProgramOutput() { finish(); }

    const Descriptor& programsEnd(bool isError) const { return m_programsEnds[isError]; }
    /// Takes the rest. Only then may the members below be read.
    void finish();

    std::array<std::string, 2> texts; ///< Standard output and standard error.
    bool wasCapped = false;

private:
    void pump();

    OutputHandler m_handler;
    bool m_passesAll;
    std::array<Descriptor, 2> m_ownEnds;
    std::array<Descriptor, 2> m_programsEnds;
    std::thread m_thread;
};
} // namespace wb
