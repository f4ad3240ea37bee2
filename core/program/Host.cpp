#include "core/program/Host.h"

#include "core/program/Crashes.h"
#include "core/program/Imports.h"
#include "core/support/Text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <thread>

namespace wb::program {
namespace {
constexpr auto formerPreloadVariable = "WARPBENCH_FORMER_PRELOAD";
Channel* replyChannel = nullptr;
pid_t programProcess = 0;

// On a GPU nothing else would notice an endless kernel.
void watchTime(Runtime& runtime) {
    const double seconds = runtime.request.options.timeoutSeconds;
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, 1e6)));
    runtime.mutex.lock();
    runtime.gpu->isStuck = true;
    runtime.report({.id = FindingId::Timeout,
                    .location = runtime.latestLaunch ? runtime.latestLaunch->location : Location(),
                    .message = fmt::format("The program was still running after {:g} s.", seconds)});
    endProgram(1);
}

Result<Runtime*> prepare(const ProgramRequest& request, Simulator* simulator, Channel& channel) {
    if (chdir(request.folder.c_str()) != 0)
        return badInput("The program cannot start in {}: {}.", request.folder, systemError());
    for (int stream = 0; stream < 3; ++stream)
        dup2(request.streams[size_t(stream)].number(), stream);
    // As on a terminal: lines appear as they are printed, and so does a prompt before a read.
    for (FILE* stream : {stdin, stdout})
        std::setvbuf(stream, nullptr, _IOLBF, 0);
    if (simulator)
        WB_CHECK(simulator->load({}));
    auto* runtime = new Runtime(request, simulator); // it must outlive all static destructors
    if (runtime->gpu && !WB_NVIDIAS(cudaFree))
        return fail(ErrorCode::Unavailable, "The toolkit has no libcudart, which a program needs on a GPU.");
    WB_CHECK(loadLibrariesFor(*runtime));
    if (runtime->gpu) // NVIDIA's runtime starts now, so that it ends after us
        WB_NVIDIAS(cudaFree)(nullptr);
    if (runtime->gpu && request.options.timeoutSeconds > 0)
        std::thread(watchTime, std::ref(*runtime)).detach();
    replyChannel = &channel;
    programProcess = getpid();
    on_exit([](int status, void*) { endProgram(status); }, nullptr); // first, so it runs after the program's own
    catchCrashes();
    return runtime;
}

[[noreturn]] void endUndefined(Runtime& runtime, const std::string& symbol) {
    if (symbol.starts_with("cu") && runtime.simulator)
        Call().needsGpu(symbol);
    constexpr std::string_view builtIn = "__device_builtin_variable_";
    if (symbol.starts_with(builtIn))
        runtime.report({.id = FindingId::HostUndefined,
                        .message = fmt::format("Host code uses {}.", symbol.substr(builtIn.size())),
                        .topic = "device-name-on-host",
                        .facts = {{"name", symbol.substr(builtIn.size())}}});
    else
        runtime.report(
            {.id = FindingId::HostUndefined, .message = demangled(symbol) + " is declared, but not defined."});
    endProgram(1);
}

std::vector<char*> argumentsOf(std::vector<std::string>& words) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    return arguments;
}

Result<> prepareFromChannel(Channel& channel) {
    WB_TRY(message, channel.receive());
    const auto* request = new ProgramRequest(std::get<ProgramRequest>(std::move(message)));
    Simulator* simulator = nullptr;
    if (request->device.isGpu()) {
        WB_CHECK(Driver::load());
    } else {
        warmUpSimulator();
        simulator = makeSimulator(request->device.architecture).release();
    }
    WB_TRY(runtime, prepare(*request, simulator, channel));
    redirectImports(*runtime);
    return {};
}

[[gnu::constructor]] void startIfPreloaded() {
    if (std::getenv(formerPreloadVariable))
        startPreloaded();
}
} // namespace

void endProgram(int status) {
    if (getpid() == programProcess) { // a child that the program forked just ends
        Runtime& runtime = Runtime::instance();
        runtime.mutex.lock();
        const ProgramReply reply = runtime.finish(status & 0xff);
        std::fflush(nullptr);
        std::ignore = replyChannel->send(reply);
    }
    std::fflush(nullptr);
    _exit(status);
}

void showOnly(const DeviceInfo& device) {
    if (device.ordinal <= 0)
        return;
    const std::string visible = environment("CUDA_VISIBLE_DEVICES");
    const std::string own =
        visible.empty() ? std::to_string(device.ordinal) : std::string(split(visible, ',').at(size_t(device.ordinal)));
    setenv("CUDA_VISIBLE_DEVICES", own.c_str(), 1);
}

Error runProgram(const ProgramRequest& request, Device& device, Channel& channel) {
    const Result<Runtime*> prepared = prepare(request, dynamic_cast<Simulator*>(&device), channel);
    if (!prepared)
        return prepared.error();
    Runtime& runtime = **prepared;
    void* library = dlopen(request.program.library.path().c_str(), RTLD_LAZY);
    if (!library) {
        const std::string reason = dlerror();
        if (contains(reason, "undefined symbol"))
            endUndefined(runtime, reason.substr(reason.rfind(' ') + 1));
        return {ErrorCode::Unavailable, fmt::format("The program does not load: {}.", reason)};
    }
    if (const std::optional<std::string> undefined = undefinedImportOf(request.program))
        endUndefined(runtime, *undefined);
    const auto main = reinterpret_cast<int (*)(int, char**, char**)>(dlsym(library, "main"));
    if (!main)
        endUndefined(runtime, "main");
    redirectImports(runtime);
    runtime.linkModules();
    runtime.sites.of(reinterpret_cast<char*>(main) + 1, ""); // reads the debug information before any clock starts
    std::vector<std::string> words = request.arguments;
    std::exit(main(int(words.size()), argumentsOf(words).data(), environ));
}

Error execProgram(const ExecRequest& request) {
    const std::vector<Path> forSimulator = simulatorLibrariesFor(request.program);
    std::string preload = forSimulator[0].parent_path() / "libwarpbench-runtime.so";
    if (preload.find_first_of(" :") != std::string::npos)
        return {ErrorCode::Unavailable, "exec needs Warpbench to lie in a folder whose path has no space or colon."};
    if (!request.device.isGpu())
        for (const Path& library : forSimulator)
            preload += ":" + library.string();
    const std::string former = environment("LD_PRELOAD");
    setenv(formerPreloadVariable, former.c_str(), 1);
    setenv("LD_PRELOAD", (former.empty() ? preload : former + ":" + preload).c_str(), 1);
    std::vector<std::string> folders = request.program.libraryFolders;
    if (const std::string given = environment("LD_LIBRARY_PATH"); !given.empty())
        folders.insert(folders.begin(), given);
    setenv("LD_LIBRARY_PATH", joined(folders, ":").c_str(), 1);
    showOnly(request.device);
    fcntl(workerSocket, F_SETFD, 0);
    std::vector<std::string> words = request.arguments;
    execv(request.program.executable.c_str(), argumentsOf(words).data());
    return {ErrorCode::BadInput, fmt::format("Cannot start {}: {}.", request.program.executable, systemError())};
}

void startPreloaded() {
    // Its children are not observed.
    setenv("LD_PRELOAD", environment(formerPreloadVariable).c_str(), 1);
    unsetenv(formerPreloadVariable);
    fcntl(workerSocket, F_SETFD, FD_CLOEXEC);
    endWithParent({});
    auto* channel = new Channel(workerSocket);
    if (const Result<> prepared = prepareFromChannel(*channel); !prepared) {
        std::ignore = channel->send(prepared.error());
        _exit(1);
    }
}
} // namespace wb::program
