#include "core/program/Host.h"

#include "core/program/Runtime.h"
#include "core/support/Process.h"
#include "core/support/Text.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>

namespace wb {
namespace {
using namespace program;

const std::function<void(const ProgramReply&)>* sendReply = nullptr;
pid_t programProcess = 0;

[[noreturn]] void end(int status, void* /*unused*/ = nullptr) {
    if (getpid() == programProcess) { // a child that the program forked just ends
        const ProgramReply reply = Runtime::Call()->finish(status & 0xff);
        std::fflush(nullptr);
        (*sendReply)(reply);
    }
    std::fflush(nullptr);
    _exit(status);
}

Location crashSite(Runtime& runtime, const ucontext_t& context) {
    std::array<void*, 64> frames{};
    const std::span stack(frames.data(), size_t(backtrace(frames.data(), frames.size())));
    std::vector<std::string> command{"addr2line", "-e", runtime.request.program.library.path()};
    for (size_t index = 0; index < stack.size(); ++index)
        if (Dl_info info{}; dladdr(stack[index], &info) != 0 && info.dli_fname == command[2]) {
            // A return address lies just behind its call.
            const bool isReturn = reinterpret_cast<greg_t>(stack[index]) != context.uc_mcontext.gregs[REG_RIP];
            command.push_back(fmt::format("{:x}", reinterpret_cast<uintptr_t>(stack[index]) -
                                                      reinterpret_cast<uintptr_t>(info.dli_fbase) -
                                                      uintptr_t(isReturn)));
        }
    const std::string places = command.size() > 3 ? runProcess(command).value_or(ProcessResult()).output : "";
    for (const std::string_view place : split(places, '\n'))
        for (const std::string& file : runtime.request.image.userFiles)
            if (place.starts_with(file + ":"))
                return {file, parseNumber<int>(split(place.substr(file.size() + 1), ' ')[0]).value_or(0), 0};
    return {};
}

// The processor does not say which address it refused if that is outside its range, as the simulator's are.
const Block* blockAtFault(Runtime& runtime, const siginfo_t& info, const ucontext_t& context) {
    if (info.si_code != SI_KERNEL)
        return runtime.memory.find(info.si_addr);
#ifdef __x86_64__
    for (const int which : {REG_RAX, REG_RDX, REG_RSI, REG_RDI, REG_RCX})
        if (const Block* block = runtime.memory.find(reinterpret_cast<void*>(context.uc_mcontext.gregs[which]));
            block && block->residence == Residence::Device)
            return block;
#endif
    return nullptr;
}

// Little of this is safe in a signal handler. But the process is lost anyway, and the alarm ends it if this hangs.
void onCrash(int signal, siginfo_t* info, void* context) {
    alarm(5);
    Runtime& runtime = Runtime::instance();
    Finding finding{.id = FindingId::HostCrash,
                    .location = crashSite(runtime, *static_cast<ucontext_t*>(context)),
                    .message = fmt::format("The program's host code crashed: {}.", strsignal(signal))};
    if (signal == SIGABRT)
        finding.topic = "host-abort";
    if (const Block* block = signal == SIGSEGV || signal == SIGBUS
                                 ? blockAtFault(runtime, *info, *static_cast<ucontext_t*>(context))
                                 : nullptr) {
        const std::string& name = runtime.memory.nameOf(*block);
        finding.message =
            block->freedAt
                ? fmt::format("The host used {}, which was freed on line {}, and crashed.", name, block->freedAt->line)
                : fmt::format("The host used {} as if it were its own memory, and crashed.", name);
        finding.topic = block->freedAt ? "use-after-free" : "host-reads-device";
    }
    runtime.report(finding);
    end(128 + signal);
}

void catchCrashes() {
    static std::array<char, 1 << 20> spareStack; // a stack overflow leaves none
    const stack_t stack{spareStack.data(), 0, spareStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = onCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
        sigaction(signal, &action, nullptr);
}
} // namespace

Error runProgram(const ProgramRequest& request, Device& device, const std::function<void(const ProgramReply&)>& reply) {
    if (const Result<> loaded = device.load(request.image); !loaded)
        return loaded.error();
    if (chdir(request.folder.c_str()) != 0)
        return {ErrorCode::BadInput, fmt::format("The program cannot start in {}: {}.", request.folder, systemError())};
    for (int stream = 0; stream < 3; ++stream)
        dup2(request.streams[size_t(stream)].number(), stream);
    // As on a terminal: lines appear as they are printed, and so does a prompt before a read.
    for (FILE* stream : {stdin, stdout})
        std::setvbuf(stream, nullptr, _IOLBF, 0);

    static Runtime runtime(request, device);
    sendReply = &reply;
    programProcess = getpid();
    on_exit(end, nullptr); // before the program's own, so it runs after them and after its static destructors
    catchCrashes();
    void* library = dlopen(request.program.library.path().c_str(), RTLD_NOW);
    if (!library) {
        const std::string reason = dlerror();
        const std::string name = demangled(reason.substr(reason.rfind(' ') + 1));
        runtime.report(
            {.id = FindingId::HostUndefined,
             .message = contains(reason, "undefined symbol") ? name + " is declared, but not defined." : reason});
        end(1);
    }
    std::vector<std::string> words = request.arguments;
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::exit(reinterpret_cast<int (*)(int, char**, char**)>(dlsym(library, "main"))(int(words.size()),
                                                                                     arguments.data(), environ));
}
} // namespace wb
