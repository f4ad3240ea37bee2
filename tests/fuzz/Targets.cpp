#include "tests/fuzz/Targets.h"

#include "core/buffer/Conversion.h"
#include "core/buffer/Csv.h"
#include "core/buffer/Npy.h"
#include "core/compile/CompilerLog.h"
#include "core/compile/HostCompiler.h"
#include "core/explain/Catalogue.h"
#include "core/insight/Sweep.h"
#include "core/launch/LaunchFile.h"
#include "core/paste/EatenStars.h"
#include "core/paste/Lift.h"
#include "core/ptx/Parser.h"
#include "core/sim/lower/Lowering.h"
#include "core/support/Text.h"

namespace wb::fuzz {
namespace {
void require(bool promise) {
    if (!promise)
        std::abort();
}

bool readPtx(std::string_view bytes) {
    const auto module = ptx::parse(bytes);
    for (size_t index = 0; module && index < module->functions.size(); ++index)
        if (module->functions[index].isKernel && !module->functions[index].body.empty())
            require(!sim::lowerKernel(*module, int(index),
                                      std::vector<uint64_t>(module->variables.size(), uint64_t(1) << 50), {})
                         .ops.empty());
    return module.has_value();
}

bool readNumpy(std::string_view bytes) {
    const SharedBytes file = SharedBytes::create(0).value();
    require(file.append(bytes).has_value());
    const auto buffer = readNpy(file.path());
    if (buffer && buffer->count() > 0) {
        require(buffer->count() == countOf(buffer->shape) && !buffer->text(buffer->count() - 1).empty());
        std::ignore = converted(*buffer, {}, Loss::Refuse);
    }
    return buffer.has_value();
}

bool readTable(std::string_view bytes) {
    const auto table = parseNumberTable(bytes);
    require(!table || table->values.size() == countOf(table->shape));
    return table.has_value();
}

// The lines are a scalar, a buffer's contents, the grid and a sweep. Files are never opened.
bool readValues(std::string_view bytes) {
    const auto line = [&](int number) { return replaced(lineOf(bytes, number), "@", ""); };
    const Signature signature{
        .arguments = {
            {.name = "n", .element = ElementType::of(Scalar::I32)},
            {.name = "data", .kind = Argument::Kind::Buffer, .element = ElementType::of(Scalar::I16), .parameter = 1}}};
    const LaunchSpec spec{"k", line(3), "32", "0", {{"n", line(1)}, {"data", line(2)}}};
    const Launch launch = Evaluation(signature, spec, {}).launch();
    for (const BufferRecipe& recipe : launch.buffers)
        if (const auto buffer = countOf(recipe.shape) < 4096 ? makeBuffer(recipe) : badInput(""))
            require(buffer->count() == countOf(recipe.shape));
    std::ignore = Contents::parse(lineOf(bytes, 2));
    return parseSweep(line(4)) && launch.errors.empty();
}

bool readLaunch(std::string_view bytes) {
    const auto file = parseLaunchFile(bytes);
    require(!file || parseLaunchFile(formatLaunchFile(*file)).has_value());
    return file.has_value();
}

bool readLog(std::string_view bytes) {
    findingsOf({.log = std::string(bytes), .image = {.userFiles = {"k.cu"}}});
    findingsOfHostLog(bytes);
    return std::ranges::any_of(explainLog(bytes),
                               [](const Finding& finding) { return finding.topic != "unknown-log"; });
}

bool repair(std::string_view bytes) {
    const RepairedText repaired = repairPaste(bytes);
    require(repaired.changes.empty() == (repaired.text == bytes));
    const auto lines = std::ranges::count(bytes, '\n');
    require(std::ranges::count(restoreEatenStars(bytes).text, '\n') == lines);
    require(std::ranges::count(liftedKernels(bytes).value_or(std::string(bytes)), '\n') == lines);
    return !repaired.summary().empty();
}

bool readMessage(std::string_view bytes) {
    const SharedBytes attached = SharedBytes::create(64).value();
    const auto message = decode({{bytes.begin(), bytes.end()}, {attached.descriptor()}});
    require(!message || decode(encode(*message)).has_value());
    return message.has_value();
}
} // namespace

const std::map<std::string_view, Target>& targets() {
    static const std::map<std::string_view, Target> all{
        {"ptx", readPtx},       {"npy", readNumpy}, {"table", readTable}, {"values", readValues},
        {"launch", readLaunch}, {"log", readLog},   {"paste", repair},    {"protocol", readMessage}};
    return all;
}
} // namespace wb::fuzz
