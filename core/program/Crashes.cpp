#include "core/program/Crashes.h"

#include "core/program/Host.h"
#include "core/program/Runtime.h"
#include "core/program/Synchronization.h"

#include <ucontext.h>
#include <unistd.h>

#include <csignal>

namespace wb::program {
namespace {
// The processor does not say which address it refused if that is outside its range, as the simulator's are.
const Block* blockAtFault(Runtime& runtime, const siginfo_t& info, const ucontext_t& context) {
    if (info.si_code != SI_KERNEL)
        return runtime.memory.find(info.si_addr);
    for (const int which : {REG_RAX, REG_RDX, REG_RSI, REG_RDI, REG_RCX, REG_RBX, REG_R12, REG_R13, REG_R14, REG_R15})
        if (const Block* block = runtime.memory.find(DeviceAddress(context.uc_mcontext.gregs[which]));
            block && block->residence == Residence::Device)
            return block;
    return nullptr;
}

// Little of this is safe in a signal handler. But the signal comes from the program's own code, not from within the
// allocator, unless the process is lost anyway. Then the alarm ends it if this hangs.
void onSignal(int signal, siginfo_t* info, void* opaque) {
    constexpr greg_t writeFault = 2;
    const ucontext_t& context = *static_cast<ucontext_t*>(opaque);
    Runtime& runtime = Runtime::instance();
    if (signal == SIGSEGV) {
        const std::scoped_lock lock(runtime.mutex);
        if (handleHostTouch(runtime, info->si_addr, (context.uc_mcontext.gregs[REG_ERR] & writeFault) != 0))
            return;
    }
    alarm(5);
    Finding finding{.id = FindingId::HostCrash,
                    .location = runtime.sites.ofFault(),
                    .message = fmt::format("The program's host code crashed: {}.", strsignal(signal))};
    if (signal == SIGABRT)
        finding.topic = "host-abort";
    if (const Block* block = signal == SIGSEGV || signal == SIGBUS ? blockAtFault(runtime, *info, context) : nullptr) {
        const std::string& name = runtime.memory.nameOf(*block);
        finding.message =
            block->freedAt
                ? fmt::format("The host used {}, which was freed on line {}, and crashed.", name, block->freedAt->line)
                : fmt::format("The host used {} as if it were its own memory, and crashed.", name);
        finding.topic = block->freedAt ? "use-after-free" : "host-reads-device";
    }
    runtime.report(finding);
    endProgram(128 + signal);
}
} // namespace

void catchCrashes() {
    static std::array<char, 1 << 20> spareStack; // a stack overflow leaves none
    const stack_t stack{.ss_sp = spareStack.data(), .ss_size = spareStack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
        sigaction(signal, &action, nullptr);
}
} // namespace wb::program
