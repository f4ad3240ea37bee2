#include "core/worker/Channel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace wb {
namespace {
constexpr size_t mostDescriptors = 253; // Linux's limit for one message
constexpr uint64_t longestFrame = uint64_t(1) << 30;

struct Header {
    uint64_t length = 0;
    iovec part{&length, sizeof length};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(mostDescriptors * sizeof(int))> control{};
    msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

tl::unexpected<Error> closed() {
    return fail(ErrorCode::WorkerDied, "The connection was closed.");
}

template <typename Transfer>
bool transferAll(std::vector<uint8_t>& bytes, Transfer transfer) {
    for (size_t done = 0; done < bytes.size();) {
        const ssize_t count = TEMP_FAILURE_RETRY(transfer(bytes.data() + done, bytes.size() - done));
        if (count <= 0)
            return false;
        done += size_t(count);
    }
    return true;
}

// Tearing down the driver or the compiler takes long and gains nothing.
[[noreturn]] void quit(const Path& scratch) {
    removeFolder(scratch);
    kill(-getpid(), SIGKILL); // its own process group, which holds whatever it has started
    _exit(0);
}
} // namespace

void endWithParent(const Path& scratch) {
    std::thread([scratch] {
        pollfd parent{workerSocket, POLLRDHUP, 0};
        TEMP_FAILURE_RETRY(poll(&parent, 1, -1));
        quit(scratch);
    }).detach();
}

Channel::~Channel() {
    close(m_socket);
}

Result<> Channel::send(const Message& message) {
    Frame frame = encode(message);
    if (frame.descriptors.size() > mostDescriptors)
        return badInput("There are too many buffers.");
    Header header{frame.bytes.size()};
    const size_t descriptorBytes = frame.descriptors.size() * sizeof(int);
    cmsghdr* rights = CMSG_FIRSTHDR(&header.message);
    *rights = {.cmsg_len = CMSG_LEN(descriptorBytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::ranges::copy(frame.descriptors, reinterpret_cast<int*>(CMSG_DATA(rights)));
    header.message.msg_controllen = descriptorBytes > 0 ? CMSG_SPACE(descriptorBytes) : 0;

    const std::scoped_lock lock(m_sending);
    if (TEMP_FAILURE_RETRY(sendmsg(m_socket, &header.message, MSG_NOSIGNAL)) != sizeof header.length ||
        !transferAll(frame.bytes,
                     [&](uint8_t* data, size_t size) { return ::send(m_socket, data, size, MSG_NOSIGNAL); }))
        return closed();
    return {};
}

Result<Message> Channel::receive() const {
    Header header;
    if (TEMP_FAILURE_RETRY(recvmsg(m_socket, &header.message, MSG_WAITALL | MSG_CMSG_CLOEXEC)) != sizeof header.length)
        return closed();
    Frame frame;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&header.message)) {
        const auto* first = reinterpret_cast<const int*>(CMSG_DATA(rights));
        frame.descriptors.assign(first, first + (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    }
    frame.bytes.resize(header.length <= longestFrame ? header.length : 0);
    const bool isWhole =
        transferAll(frame.bytes, [&](uint8_t* data, size_t size) { return recv(m_socket, data, size, 0); });
    Result<Message> message = isWhole ? decode(frame) : closed();
    for (const int descriptor : frame.descriptors)
        close(descriptor);
    return message;
}

int serve(const std::function<std::optional<Message>(Message&, Channel&)>& answer, const Path& scratch) {
    if (fcntl(workerSocket, F_SETFD, FD_CLOEXEC) != 0) {
        fmt::print(stderr, "This program is started by warpbench.\n");
        return 2;
    }
    endWithParent(scratch);
    Channel channel(workerSocket);
    for (auto request = channel.receive(); request; request = channel.receive()) {
        std::optional<Message> reply;
        try {
            reply = answer(*request, channel);
        } catch (const std::bad_alloc&) {
            reply = Error{ErrorCode::Unavailable, "There is not enough memory."};
        }
        if (reply && !channel.send(*reply))
            break;
    }
    quit(scratch);
}
} // namespace wb
