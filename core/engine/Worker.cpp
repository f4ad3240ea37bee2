#include "core/engine/Worker.h"

#include "core/support/Memory.h"
#include "core/support/Text.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace wb {
namespace {
using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds memoryWatchInterval{200};

// In a process group of its own, so that one kill ends all that it has started.
int spawn(const Path& program, const Path& scratch, int socket, pid_t& process) {
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, workerSocket);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::string name = program;
    std::string folder = scratch;
    const std::array<char*, 3> arguments{name.data(), folder.empty() ? nullptr : folder.data(), nullptr};
    const int error = posix_spawn(&process, name.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// "" if none can be made.
Path makeScratchFolder() {
    std::error_code ignored;
    std::string pattern = std::filesystem::temp_directory_path(ignored) / "warpbench-XXXXXX";
    return !ignored && mkdtemp(pattern.data()) ? pattern : "";
}

class StopSignal {
public:
    explicit StopSignal(const std::stop_token& stop) {
        m_callback.emplace(stop, [this] { eventfd_write(descriptor, 1); });
    }
    StopSignal(const StopSignal&) = delete;
    StopSignal& operator=(const StopSignal&) = delete;
    ~StopSignal() {
        m_callback.reset();
        close(descriptor);
    }

    const int descriptor = eventfd(0, EFD_CLOEXEC);

private:
    std::optional<std::stop_callback<std::function<void()>>> m_callback;
};
} // namespace

Worker::~Worker() {
    kill();
}

void Worker::kill() {
    const std::scoped_lock lock(m_mutex);
    abandon();
}

void Worker::abandon() {
    if (!m_channel)
        return;
    ::kill(-m_process, SIGKILL);
    m_channel.reset();
    removeFolder(std::exchange(m_scratch, {}));
    // A process that holds a GPU or gigabytes of memory takes a while to go, and nobody should wait for that.
    std::thread([process = m_process] { waitpid(process, nullptr, 0); }).detach();
}

Error Worker::end(const std::string& role) {
    int status = 0;
    ::kill(-m_process, SIGKILL);
    waitpid(m_process, &status, 0);
    m_channel.reset();
    removeFolder(std::exchange(m_scratch, {}));
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (m_kind == Kind::Compiler && signal == SIGALRM)
        return {ErrorCode::OverLimit,
                fmt::format("Reading the source took longer than the limit of {} s.", limits::outlineTime.count())};
    if (m_kind == Kind::Compiler && signal == SIGSEGV)
        return {ErrorCode::OverLimit, "The compiler crashed, most likely on code that is too deep for its stack."};
    return {ErrorCode::WorkerDied,
            signal != 0 ? fmt::format("The {} was ended by signal {} ({}).", role, signal, strsignal(signal))
                        : fmt::format("The {} was ended with status {}.", role, WEXITSTATUS(status))};
}

Result<> Worker::ensureRunning() {
    if (pollfd state{m_channel ? m_channel->socket() : -1, POLLRDHUP, 0}; poll(&state, 1, 0) > 0)
        end(m_role); // it died while idle, so nothing was lost
    if (m_channel)
        return {};
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return fail(ErrorCode::Unavailable, "Cannot start the {}: {}.", m_role, systemError());
    auto channel = std::make_unique<Channel>(ends[0]);
    const Path program =
        programFolder() / (m_kind == Kind::Compiler ? "warpbench-compile-worker" : "warpbench-run-worker");
    m_scratch = m_kind == Kind::Compiler ? makeScratchFolder() : Path();
    const int error = spawn(program, m_scratch, ends[1], m_process);
    close(ends[1]);
    if (error != 0) {
        removeFolder(std::exchange(m_scratch, {}));
        return fail(ErrorCode::Unavailable, "Cannot start {}: {}.", program.string(),
                    std::generic_category().message(error));
    }
    if (m_priority == Priority::Low)
        setpriority(PRIO_PGRP, id_t(m_process), getpriority(PRIO_PROCESS, 0) + 10);
    m_channel = std::move(channel);
    return {};
}

void Worker::prepare(const std::optional<Message>& request) {
    // A worker that is busy needs no preparing, and a failure shows again at the next call.
    if (const std::unique_lock lock(m_mutex, std::try_to_lock); lock && ensureRunning() && request)
        std::ignore = m_channel->send(*request);
}

Result<Message> Worker::awaitReply(size_t replyKind, const Patience& patience, const Listener& listener) {
    const auto start = Clock::now();
    const StopSignal stopSignal(patience.stop);
    while (true) {
        const bool isStopping = patience.stop.stop_requested();
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(
            start + (isStopping ? patience.grace : patience.limit) - Clock::now());
        if (left.count() <= 0)
            return isStopping
                       ? fail(ErrorCode::Cancelled, "Stopped.")
                       : fail(m_kind == Kind::Compiler ? ErrorCode::OverLimit : ErrorCode::TimedOut,
                              "The {} gave no answer within the limit of {} s.", m_role, patience.limit.count() / 1000);
        std::array<pollfd, 2> sources{
            {{m_channel->socket(), POLLIN, 0}, {isStopping ? -1 : stopSignal.descriptor, POLLIN, 0}}};
        const int ready = poll(sources.data(), sources.size(), int(std::min(left, memoryWatchInterval).count()));
        if (ready == 0 && m_kind == Kind::Compiler && residentBytesOf(m_process) > limits::compilerBytes)
            return fail(ErrorCode::OverLimit, "The compiler needed more memory than the limit of {}.",
                        readableBytes(limits::compilerBytes));
        if (ready <= 0 || sources[0].revents == 0)
            continue;
        Result<Message> message = m_channel->receive();
        if (!message || message->index() == replyKind || std::holds_alternative<Error>(*message))
            return message;
        if (listener)
            listener(*message);
    }
}

Result<Message> Worker::exchange(const Message& request, size_t replyKind, const Patience& patience,
                                 const Listener& listener) {
    const std::scoped_lock lock(m_mutex);
    if (patience.stop.stop_requested())
        return fail(ErrorCode::Cancelled, "Stopped.");
    WB_CHECK(ensureRunning());
    Result<Message> reply =
        m_channel->send(request).and_then([&] { return awaitReply(replyKind, patience, listener); });
    if (!reply && reply.error().code == ErrorCode::WorkerDied)
        return tl::unexpected(end(patience.role ? patience.role : m_role));
    const Error* error = reply ? std::get_if<Error>(&*reply) : nullptr;
    if (!reply || (error && error->code == ErrorCode::OverLimit))
        abandon();
    if (error)
        return tl::unexpected(*error);
    return reply;
}
} // namespace wb
