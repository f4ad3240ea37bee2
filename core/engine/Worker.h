#pragma once
#include "core/support/Files.h"
#include "core/worker/Channel.h"

#include <sys/types.h>

#include <stop_token>

namespace wb {
/// A child process that answers messages. It is started when needed, and again after it has died or been killed.
/// Calls from several threads take turns.
class Worker {
public:
    struct Patience {
        std::stop_token stop;
        std::chrono::milliseconds limit = std::chrono::hours(24 * 7);
        /// A call that is told to stop may use this much time in all before the process is killed for it.
        std::chrono::milliseconds grace{0};
        const char* role =
            nullptr; ///< Names the process if it dies during this call, in place of the worker's own role.
    };
    /// Gets each message that comes before the reply.
    using Listener = std::function<void(Message&)>;

    enum class Kind { Compiler, Runner };
    enum class Priority { Normal, Low };

    /// `role` names it in errors: "compiler".
    Worker(Kind kind, std::string role, Priority priority = Priority::Normal)
        : m_kind(kind), m_role(std::move(role)), m_priority(priority) {}
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    template <typename Reply>
    Result<Reply> call(const Message& request, const Patience& patience, const Listener& listener = {}) {
        return exchange(request, Message(Reply()).index(), patience, listener).map([](Message&& reply) {
            return std::get<Reply>(std::move(reply));
        });
    }
    /// Starts the process now, and sends it a request that has no reply, if one is given.
    void prepare(const std::optional<Message>& request = std::nullopt);
    void kill();

private:
    Result<Message> exchange(const Message& request, size_t replyKind, const Patience& patience,
                             const Listener& listener);
    Result<Message> awaitReply(size_t replyKind, const Patience& patience, const Listener& listener);
    Result<> ensureRunning();
    void abandon();
    /// Says how the process ended.
    Error end(const std::string& role);

    Kind m_kind;
    Path m_scratch; ///< A compiler's TMPDIR, which goes with its process: what g++ and NVRTC leave there when killed.
    std::string m_role;
    Priority m_priority;
    std::mutex m_mutex;
    pid_t m_process = 0;
    std::unique_ptr<Channel> m_channel;
};
} // namespace wb
