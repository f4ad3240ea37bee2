#pragma once
#include "core/compile/Nvrtc.h"
#include "core/support/Descriptor.h"

#include <future>

namespace wb {
/// A compilation that begins before its text is known, because NVRTC spends a good part of a small one on starting and
/// on loading its precompiled header. Its source includes a file that we hold a lease on, so opening that file waits.
/// NVRTC can do nothing else meanwhile.
class Standby {
public:
    /// `compile` gets the source, on another thread. Null where the file system has no leases.
    static std::unique_ptr<Standby> start(std::string key, std::function<NvrtcOutput(std::string)> compile);
    Standby(const Standby&) = delete;
    Standby& operator=(const Standby&) = delete;
    ~Standby();

    /// It fails if Linux has ended the lease, which happens after 45 s.
    NvrtcOutput finish(const std::string& text);

    const std::string key; ///< All that decides the result, other than the text.

private:
    Standby(std::string ownKey, std::string path, Descriptor file);

    std::string m_path;
    Descriptor m_file;
    std::future<NvrtcOutput> m_output;
};
} // namespace wb
