#include "core/compile/NvccPhases.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <fcntl.h>
#include <sys/file.h>

#include <semaphore>
#include <thread>

namespace wb {
namespace {
constexpr size_t mostBuildsKept = 64;

// nvcc quotes with " alone.
Command wordsOf(std::string_view line) {
    Command words{""};
    bool isQuoted = false;
    for (const char character : line) {
        if (character == '"')
            isQuoted = !isQuoted;
        else if (character != ' ' || isQuoted)
            words.back() += character;
        else
            words.emplace_back();
    }
    std::erase(words, "");
    return words;
}

Command* phaseOf(NvccPhases& phases, const Command& command) {
    const std::string tool = Path(command[0]).filename();
    const auto has = [&](std::string_view start) {
        return std::ranges::any_of(command, [&](const std::string& word) { return word.starts_with(start); });
    };
    if (tool == "cudafe++")
        return &phases.hostFrontEnd;
    if (tool == "cicc")
        return &phases.deviceCompiler;
    if (tool == "ptxas")
        return &phases.assembler;
    if (tool == "fatbinary")
        return &phases.packer;
    if (std::ranges::count(command, "-E") > 0)
        return has("-D__CUDA_ARCH__=") ? &phases.devicePreprocessor : &phases.hostPreprocessor;
    return std::ranges::count(command, "-c") > 0 ? &phases.hostCompiler : nullptr;
}
} // namespace

Result<NvccPhases> NvccPhases::of(Command command) {
    command.emplace_back("--dryrun");
    WB_TRY(plan, runProcess(command));
    if (!plan.succeeded)
        return fail(ErrorCode::Unavailable, "nvcc cannot be used: {}", trimmed(plan.output));
    NvccPhases phases;
    std::map<std::string, std::string> variables;
    for (std::string_view line : split(plan.output, '\n')) {
        if (!line.starts_with("#$ "))
            continue;
        line.remove_prefix(3);
        if (const size_t equals = line.find('='); equals < line.find_first_of(" \"")) {
            variables[std::string(line.substr(0, equals))] = trimmed(line.substr(equals + 1));
            continue;
        }
        Command words = wordsOf(line);
        Command* phase = words.empty() ? nullptr : phaseOf(phases, words);
        if (!phase)
            continue;
        words[0] = replaced(words[0], "$CICC_PATH", variables["CICC_PATH"]);
        for (const std::string_view folder : split(variables["PATH"], ':'))
            if (!contains(words[0], "/") && access((Path(folder) / words[0]).c_str(), X_OK) == 0)
                words[0] = Path(folder) / words[0];
        *phase = std::move(words);
    }
    for (const Command* phase : {&phases.hostPreprocessor, &phases.hostFrontEnd, &phases.devicePreprocessor,
                                 &phases.deviceCompiler, &phases.assembler, &phases.packer, &phases.hostCompiler})
        if (phase->empty())
            return fail(ErrorCode::Unavailable, "{} works in steps that Warpbench does not know.", command[0]);
    setenv("NVVMIR_LIBRARY_DIR", variables["NVVMIR_LIBRARY_DIR"].c_str(), 1); // cicc finds libdevice by it
    return phases;
}

std::string valueOf(const Command& command, std::string_view option) {
    for (size_t index = 0; index < command.size(); ++index) {
        if (command[index] == option && index + 1 < command.size())
            return command[index + 1];
        if (command[index].starts_with(std::string(option) + "="))
            return command[index].substr(option.size() + 1);
    }
    return "";
}

Result<BuildFolder> BuildFolder::open(const std::string& identity) {
    const Path cache = userCacheFolder() / "builds";
    BuildFolder folder;
    folder.m_path = cache / fmt::format("{:016x}", std::hash<std::string>()(identity));
    std::error_code error;
    const bool isNew = std::filesystem::create_directories(folder.m_path, error);
    folder.m_lock = Descriptor(::open(folder.m_path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder.m_lock || flock(folder.m_lock.number(), LOCK_EX) != 0)
        return fail(ErrorCode::Unavailable, "Cannot build in {}: {}.", folder.m_path.string(),
                    error ? error.message() : systemError());
    std::filesystem::last_write_time(folder.m_path, std::filesystem::file_time_type::clock::now(), error);
    if (isNew)
        removeOldestFolders(cache, mostBuildsKept);
    return folder;
}

Result<ProcessResult> BuildFolder::run(const Command& command) {
    static std::counting_semaphore<> cores(std::max(std::thread::hardware_concurrency(), 2U));
    cores.acquire();
    Result<ProcessResult> result = runProcess(command);
    cores.release();
    return result;
}

Result<ProcessResult> BuildFolder::runCached(const std::string& phase, const Command& command,
                                             const std::vector<Path>& inputs) const {
    std::string key = fmt::format("{:x}", std::hash<std::string>()(joined(command, " ") + stampOf(command[0])));
    for (const Path& input : inputs)
        key += fmt::format(" {:x}", std::hash<std::string>()(readFile(input, limits::textDataBytes).value_or("")));
    key += '\n';
    const Path record = m_path / (phase + ".done");
    if (const std::string earlier = readFile(record, limits::logBytes).value_or(""); earlier.starts_with(key))
        return ProcessResult{.succeeded = true, .output = earlier.substr(key.size())};
    unlink(record.c_str());
    WB_TRY(result, run(command));
    if (result.succeeded)
        WB_CHECK(writeFile(record, {key, result.output}));
    return std::move(result);
}
} // namespace wb
