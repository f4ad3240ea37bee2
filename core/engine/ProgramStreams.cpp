#include "core/engine/ProgramStreams.h"

#include "core/support/Limits.h"

#include <poll.h>
#include <sys/socket.h>

namespace wb {
namespace {
// Sockets, not pipes: they can be shut down for every process that holds them, and written without SIGPIPE.
std::array<Descriptor, 2> connectedPair() {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}
} // namespace

ProgramInput::ProgramInput() : m_ends(connectedPair()) {}

bool ProgramInput::write(std::string_view text, bool waits) const {
    return send(m_ends[0].number(), text.data(), text.size(), MSG_NOSIGNAL | (waits ? 0 : MSG_DONTWAIT)) ==
           ssize_t(text.size());
}

void ProgramInput::close() const {
    shutdown(m_ends[0].number(), SHUT_WR);
}

ProgramOutput::ProgramOutput(OutputHandler handler, bool passesAll)
    : m_handler(std::move(handler)), m_passesAll(passesAll) {
    for (size_t stream = 0; stream < 2; ++stream) {
        const auto ends = connectedPair();
        m_ownEnds[stream] = ends[0];
        m_programsEnds[stream] = ends[1];
    }
    m_thread = std::thread(&ProgramOutput::pump, this);
}

void ProgramOutput::finish() {
    for (const Descriptor& end : m_programsEnds)
        shutdown(end.number(), SHUT_WR);
    if (m_thread.joinable())
        m_thread.join();
}

void ProgramOutput::pump() {
    std::array<pollfd, 2> sources{{{m_ownEnds[0].number(), POLLIN, 0}, {m_ownEnds[1].number(), POLLIN, 0}}};
    std::string chunk(1 << 16, '\0');
    while ((sources[0].fd >= 0 || sources[1].fd >= 0) &&
           TEMP_FAILURE_RETRY(poll(sources.data(), sources.size(), -1)) > 0)
        for (size_t stream = 0; stream < sources.size(); ++stream) {
            if (sources[stream].revents == 0)
                continue;
            const ssize_t count = read(sources[stream].fd, chunk.data(), chunk.size());
            sources[stream].fd = count > 0 ? sources[stream].fd : -1;
            const std::string_view text(chunk.data(), size_t(std::max<ssize_t>(count, 0)));
            const uint64_t most = m_passesAll && !m_handler ? limits::textDataBytes : limits::outputBytes;
            const std::string_view kept = text.substr(0, most - texts[stream].size());
            const std::string_view passed = m_passesAll && m_handler ? text : kept;
            wasCapped |= passed.size() < text.size();
            texts[stream] += kept;
            if (m_handler && !passed.empty())
                m_handler(passed, stream == 1);
        }
}
} // namespace wb
