#pragma once
#include "core/support/Files.h"
#include "core/worker/Protocol.h"

#include <mutex>

namespace wb {
/// One end of a stream socket that carries messages: each is a length, and then that many bytes.
class Channel {
public:
    /// Takes the descriptor over.
    explicit Channel(int socket) : m_socket(socket) {}
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    int socket() const { return m_socket; }
    /// Any thread may send.
    Result<> send(const Message& message);
    Result<Message> receive() const;

private:
    int m_socket;
    std::mutex m_sending;
};

/// Where a worker finds its end.
constexpr int workerSocket = 3;

/// From now on, the process ends when the other side goes, and takes `scratch` with it.
void endWithParent(const Path& scratch);
/// A worker's main loop. `answer` returns the reply to a request, if it has one. The process ends when the other side
/// goes, even in the middle of an answer, and takes `scratch` with it.
int serve(const std::function<std::optional<Message>(Message&, Channel&)>& answer, const Path& scratch = {});

template <typename T>
Message asMessage(Result<T> result) {
    return result ? Message(std::move(*result)) : Message(std::move(result.error()));
}
} // namespace wb
