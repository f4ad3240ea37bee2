#pragma once
#include <cstdio>
#include <string>

namespace wb {
/// The driver prints a kernel's printf to the process's stdout, and its failed asserts to stderr. While one of these
/// lives, it takes what is written to its stream.
class StreamCapture {
public:
    explicit StreamCapture(FILE* stream);
    StreamCapture(const StreamCapture&) = delete;
    StreamCapture& operator=(const StreamCapture&) = delete;
    ~StreamCapture();

    std::string text() const;

private:
    FILE* m_stream;
    int m_original;
    int m_store;
};
} // namespace wb
