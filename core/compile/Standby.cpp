#include "core/compile/Standby.h"

#include "core/support/Files.h"

#include <fcntl.h>

namespace wb {
Standby::Standby(std::string ownKey, std::string path, Descriptor file)
    : key(std::move(ownKey)), m_path(std::move(path)), m_file(std::move(file)) {}

std::unique_ptr<Standby> Standby::start(std::string key, std::function<NvrtcOutput(std::string)> compile) {
    std::string path = environment("TMPDIR") + "/text-XXXXXX";
    const Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    std::unique_ptr<Standby> standby(new Standby(std::move(key), path, file));
    // Without an owner, the lease sends no signal when NVRTC comes to wait for it.
    if (fcntl(file.number(), F_SETLEASE, F_WRLCK) != 0 || fcntl(file.number(), F_SETOWN, 0) != 0)
        return nullptr;
    standby->m_output = std::async(std::launch::async, std::move(compile),
                                   fmt::format("#include \"{}\"\n#ifndef __WB_WHOLE_TEXT__\n#error\n#endif", path));
    return standby;
}

Standby::~Standby() {
    fcntl(m_file.number(), F_SETLEASE, F_UNLCK);
    if (m_output.valid())
        m_output.wait();
    unlink(m_path.c_str());
}

NvrtcOutput Standby::finish(const std::string& text) {
    const std::string whole = text + "\n#define __WB_WHOLE_TEXT__\n";
    std::ignore = write(m_file.number(), whole.data(), whole.size()); // the last line tells
    fcntl(m_file.number(), F_SETLEASE, F_UNLCK);
    return m_output.get();
}
} // namespace wb
