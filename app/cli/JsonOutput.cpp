#include "app/cli/JsonOutput.h"

#include "core/buffer/Summary.h"
#include "core/device/Occupancy.h"

#include <nlohmann/json.hpp>

namespace wb::cli {
namespace {
using Json = nlohmann::ordered_json;

Json jsonOf(const Location& location) {
    return {{"file", location.file}, {"line", location.line}, {"column", location.column}};
}

Json jsonOf(Dim3 extent) {
    return {extent.x, extent.y, extent.z};
}

Json jsonOf(const Finding& finding) {
    Json json{{"id", nameOf(finding.id)}, {"severity", nameOf(finding.severity)}};
    json.update(jsonOf(finding.location));
    json.update({{"message", finding.message},
                 {"explanation", finding.explanation},
                 {"topic", finding.topic},
                 {"related", Json::array()}});
    for (const RelatedLocation& related : finding.related)
        json["related"].emplace_back(jsonOf(related.location))["note"] = related.note;
    if (finding.fix) {
        json["fix"] = jsonOf(finding.fix->location);
        json["fix"].update({{"title", finding.fix->title},
                            {"length", finding.fix->length},
                            {"replacement", finding.fix->replacement}});
    }
    return json;
}

Json jsonOf(const Findings& findings) {
    Json json{{"ok", !hasErrors(findings)}, {"stdout", ""}, {"kernel_ms", 0}, {"findings", Json::array()}};
    for (const Finding& finding : findings)
        json["findings"].push_back(jsonOf(finding));
    return json;
}

Json jsonOf(const Buffer& buffer) {
    const Statistics statistics = statisticsOf(buffer);
    return {{"name", buffer.name},
            {"type", buffer.type.name},
            {"shape", buffer.shape},
            {"min", statistics.min},
            {"max", statistics.max},
            {"mean", statistics.mean()},
            {"nan", statistics.nans},
            {"infinite", statistics.infinities},
            {"unwritten", statistics.unwritten}};
}

Json jsonOf(const DeviceChoice& choice) {
    return {{"kind", choice.device.isGpu() ? "gpu" : "sim"},
            {"name", choice.device.name},
            {"architecture", choice.architecture},
            {"reason", choice.reason}};
}

Json launchOf(const Report& report, const CompiledKernel& kernel) {
    const Geometry& geometry = report.launch.geometry;
    Json reasons = Json::object();
    for (const auto& [key, reason] : report.inferred.reasons)
        reasons[key.starts_with('<') ? key.substr(1, key.size() - 2) : key] = reason;
    Json json{{"kernel", kernel.signature.name},
              {"grid", jsonOf(geometry.grid)},
              {"block", jsonOf(geometry.block)},
              {"shared", geometry.sharedBytes},
              {"arguments", report.inferred.spec.arguments},
              {"fields",
               {{"grid", report.inferred.spec.grid},
                {"block", report.inferred.spec.block},
                {"shared", report.inferred.spec.shared}}},
              {"reasons", reasons},
              {"registers", kernel.resources.registers},
              {"static_shared", kernel.resources.sharedBytes},
              {"spill_bytes", kernel.resources.spillBytes}};
    if (report.hasRun) {
        const Occupancy occupancy = occupancyOf(needsOf(geometry, kernel.resources), report.device.device);
        json["occupancy"] = {{"blocks_per_sm", occupancy.blocksPerSm},
                             {"fraction", occupancy.fraction},
                             {"limited_by", nameOf(occupancy.limitedBy)}};
    }
    return json;
}

Json jsonOf(const LineProfile& line) {
    return {{"file", line.location.file},
            {"line", line.location.line},
            {"warp_instructions", line.warpInstructions},
            {"active_lanes", line.activeLanes},
            {"global_sectors", line.sectors},
            {"global_sectors_needed", line.neededSectors},
            {"shared_wavefronts", line.wavefronts},
            {"shared_wavefronts_needed", line.neededWavefronts},
            {"notes", line.notes}};
}

Json jsonOf(const Timing& timing) {
    return {{"median_ms", timing.medianMs},
            {"low_ms", timing.lowMs},
            {"high_ms", timing.highMs},
            {"launches", timing.launches}};
}

void addInsights(Json& json, const Insights& insights) {
    if (const auto& checked = insights.followUp)
        json["checked"] = {{"blocks", checked->checkedBlocks}, {"of", checked->blocks}, {"account", checked->account}};
    if (insights.profile) {
        json["lines"] = Json::array();
        for (const LineProfile& line : insights.profile->lines)
            json["lines"].push_back(jsonOf(line));
    }
    if (const auto& speed = insights.speed) {
        json["timing"] = jsonOf(speed->timing);
        json["timing"].update({{"bytes", speed->movedBytes},
                               {"bytes_per_second", speed->bytesPerSecond()},
                               {"peak_bytes_per_second", speed->timing.peakBytesPerSecond}});
    }
    for (size_t index = 0; insights.sweep && index < insights.sweep->points.size(); ++index) {
        const SweepPoint& point = insights.sweep->points[index];
        json["sweep"].push_back({{"values", point.label},
                                 {"timing", point.timing ? jsonOf(*point.timing) : Json()},
                                 {"problem", point.problem},
                                 {"best", insights.sweep->best == index}});
    }
}

void print(const Json& json) {
    fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}
} // namespace

void printJson(const Findings& findings) {
    print(jsonOf(findings));
}

void printJson(const Report& report, const Insights& insights) {
    Json json = jsonOf(report.findings);
    json.update({{"stdout", report.output},
                 {"kernel_ms", report.kernelMs},
                 {"compile_ms", report.compileMs},
                 {"device", jsonOf(report.device)},
                 {"kernels", report.compilation.outline.kernels},
                 {"buffers", Json::array()}});
    if (report.compilation.kernel && !report.inferred.spec.kernel.empty())
        json["launch"] = launchOf(report, *report.compilation.kernel);
    if (report.compilation.isProgram)
        json.update({{"stderr", report.errorOutput},
                     {"exit_status", report.exitStatus},
                     {"launches", report.timeline.launches}});
    if (const std::optional<CompiledProgram>& program = report.compilation.program)
        json["route"] = std::array{"quick", "nvcc", "binary"}.at(size_t(program->route));
    for (const Buffer& buffer : report.buffers)
        json["buffers"].push_back(jsonOf(buffer));
    addInsights(json, insights);
    print(json);
}

void printJson(const Diagnosis& diagnosis) {
    Json json = jsonOf(diagnosis.findings);
    json.update({{"driver", diagnosis.survey.driverVersion},
                 {"device", jsonOf(diagnosis.device)},
                 {"host_compiler", diagnosis.hostCompiler},
                 {"fetch", diagnosis.seriesToFetch},
                 {"gpus", Json::array()},
                 {"toolkits", Json::array()}});
    for (const DeviceInfo& gpu : diagnosis.survey.gpus)
        json["gpus"].push_back({{"name", gpu.name},
                                {"architecture", gpu.architecture},
                                {"sms", gpu.smCount},
                                {"memory_bytes", gpu.memoryBytes},
                                {"free_bytes", gpu.freeBytes}});
    for (const ToolkitReport& found : diagnosis.toolkits)
        json["toolkits"].push_back({{"library", found.toolkit.library},
                                    {"origin", found.toolkit.origin},
                                    {"version", found.version},
                                    {"headers", found.toolkit.headerVersion},
                                    {"used", json["toolkits"].size() == diagnosis.usedToolkit},
                                    {"objection", found.objection}});
    print(json);
}
} // namespace wb::cli
