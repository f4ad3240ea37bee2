#include "core/worker/Protocol.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>

namespace wb {
namespace {
using Json = nlohmann::json;

/// The members of each struct that travels, in order.
#define WB_MEMBERS(Type, ...)                                                                                          \
    [[maybe_unused]] auto membersOf(Type& value) {                                                                     \
        auto& [__VA_ARGS__] = value;                                                                                   \
        return std::tie(__VA_ARGS__);                                                                                  \
    }
// A structured binding must name every member, so a struct that gains one fails to compile until it is listed.
WB_MEMBERS(Error, a, b)
WB_MEMBERS(Location, a, b, c)
WB_MEMBERS(RelatedLocation, a, b)
WB_MEMBERS(Fix, a, b, c, d, e)
WB_MEMBERS(Finding, a, b, c, d, e, f, g, h, i, j)
WB_MEMBERS(Field, a, b, c)
WB_MEMBERS(ElementType, a, b, c)
WB_MEMBERS(Buffer, a, b, c, d, e)
WB_MEMBERS(Sampling, a, b, c, d, e, f, g, h, i, j)
WB_MEMBERS(TextureView, a, b, c)
WB_MEMBERS(Dim3, a, b, c)
WB_MEMBERS(DeviceLimits, a, b, c, d, e)
WB_MEMBERS(DeviceInfo, a, b, c, d, e, f, g)
WB_MEMBERS(GpuSurvey, a, b, c, d)
WB_MEMBERS(KernelResources, a, b, c, d, e, f)
WB_MEMBERS(ModuleImage, a, b, c, d)
WB_MEMBERS(Geometry, a, b, c)
WB_MEMBERS(ThreadId, a, b)
WB_MEMBERS(Inquiry, a, b, c, d)
WB_MEMBERS(MemoryCost, a, b, c, d, e, f)
WB_MEMBERS(LineCost, a, b, c, d)
WB_MEMBERS(SharedSnapshot, a, b, c, d)
WB_MEMBERS(Event, a, b, c, d, e, f, g, h, i)
WB_MEMBERS(Traffic, a, b)
WB_MEMBERS(Birth, a, b, c, d, e, f)
WB_MEMBERS(Answer, a, b, c, d, e, f)
WB_MEMBERS(Timing, a, b, c, d, e)
WB_MEMBERS(LaunchOptions, a, b, c, d, e)
WB_MEMBERS(KernelCall, a, b, c, d, e, f)
WB_MEMBERS(Footprint, a, b, c, d, e, f, g, h, i)
WB_MEMBERS(LaunchOutcome, a, b, c, d, e, f, g, h, i)
WB_MEMBERS(Source, a, b)
WB_MEMBERS(CompileOptions, a, b, c, d, e, f, g)
WB_MEMBERS(Argument, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
WB_MEMBERS(Constant, a, b, c, d, e)
WB_MEMBERS(Formula, a, b, c)
WB_MEMBERS(LaunchSite::Size, a, b, c)
WB_MEMBERS(LaunchSite::Array, a, b, c)
WB_MEMBERS(LaunchSite, a, b, c, d, e, f, g, h, i)
WB_MEMBERS(KernelHints::Bound, a, b, c)
WB_MEMBERS(KernelHints::Axis, a, b, c, d, e, f, g)
WB_MEMBERS(KernelHints::Lookup, a, b)
WB_MEMBERS(KernelHints, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
WB_MEMBERS(Signature, a, b, c, d, e, f, g, h)
WB_MEMBERS(Outline, a, b)
WB_MEMBERS(Toolkit, a, b, c, d, e, f, g)
WB_MEMBERS(ToolkitReport, a, b, c, d)
WB_MEMBERS(CompileRequest, a, b, c, d, e, f, g, h, i, j)
WB_MEMBERS(CompiledKernel, a, b, c)
WB_MEMBERS(CallSite, a, b, c, d, e)
WB_MEMBERS(DeviceVariable, a, b, c, d, e)
WB_MEMBERS(ProgramKernel, a, b, c)
WB_MEMBERS(CompiledProgram, a, b, c, d, e, f, g, h, i, j)
WB_MEMBERS(Compilation, a, b, c, d, e, f, g, h)
WB_MEMBERS(Timeline::Allocation, a, b, c, d, e, f)
WB_MEMBERS(Snapshot, a, b, c)
WB_MEMBERS(CapturedLaunch::Input, a, b, c, d)
WB_MEMBERS(CapturedLaunch, a, b, c, d)
WB_MEMBERS(Timeline::Step, a, b, c, d, e)
WB_MEMBERS(Timeline, a, b, c)
WB_MEMBERS(ProgramRequest, a, b, c, d, e, f, g, h, i)
WB_MEMBERS(ProgramReply, a, b, c, d, e, f)
WB_MEMBERS(ExecRequest, a, b, c)
WB_MEMBERS(AssistRequest, a, b, c, d, e)
WB_MEMBERS(Assistance, a, b, c, d)
WB_MEMBERS(ToolkitsRequest, a)
WB_MEMBERS(ToolkitsReply, a)
WB_MEMBERS(SurveyRequest, a)
WB_MEMBERS(PrepareRequest, a, b, c)
WB_MEMBERS(Binding, a, b, c, d, e, f, g, h, i)
WB_MEMBERS(BoundCall, a, b)
WB_MEMBERS(RunRequest, a, b, c, d, e)
WB_MEMBERS(RunReply, a, b, c, d)
WB_MEMBERS(ListingRequest, a, b, c, d)
WB_MEMBERS(Listing, a, b)
WB_MEMBERS(Progress, a)
WB_MEMBERS(HeadStartRequest, a, b)

template <typename T>
concept IsPlain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;
template <typename T>
concept IsMap = requires { typename T::mapped_type; };
template <typename T>
concept IsOptional = requires(T value) { value.has_value(); };

struct Writer {
    std::vector<int>& descriptors;

    template <typename T>
    Json write(const T& value) {
        if constexpr (IsPlain<T>) {
            return value;
        } else if constexpr (std::is_same_v<T, SharedBytes>) {
            if (value)
                descriptors.push_back(value.descriptor());
            return value ? Json(descriptors.size() - 1) : Json();
        } else if constexpr (std::is_same_v<T, Descriptor>) {
            descriptors.push_back(value.number());
            return descriptors.size() - 1;
        } else if constexpr (IsOptional<T>) {
            return value ? write(*value) : Json();
        } else {
            Json items = Json::array();
            if constexpr (IsMap<T>)
                for (const auto& [key, item] : value)
                    items.push_back(Json::array({key, write(item)}));
            else if constexpr (std::ranges::range<T>)
                for (const auto& item : value)
                    items.push_back(write(item));
            else
                std::apply([&](const auto&... members) { (items.push_back(write(members)), ...); },
                           membersOf(const_cast<T&>(value)));
            return items;
        }
    }
};

template <typename T>
T plainIn(const Json& json) {
    if (json.is_number_float() && !std::is_floating_point_v<T>) // converting it could be undefined
        throw std::runtime_error("a fraction stands for a whole number");
    return json.get<T>();
}

struct Reader {
    const std::vector<int>& descriptors;

    template <typename T>
    void read(const Json& json, T& value) {
        if constexpr (IsPlain<T>) {
            value = plainIn<T>(json);
        } else if constexpr (std::is_same_v<T, SharedBytes>) {
            if (!json.is_null())
                value = SharedBytes::adopt(fcntl(descriptors.at(plainIn<size_t>(json)), F_DUPFD_CLOEXEC, 0))
                            .or_else([](const Error& error) { throw std::runtime_error(error.message); })
                            .value();
        } else if constexpr (std::is_same_v<T, Descriptor>) {
            value = Descriptor(fcntl(descriptors.at(plainIn<size_t>(json)), F_DUPFD_CLOEXEC, 0));
        } else if constexpr (IsOptional<T>) {
            if (!json.is_null())
                read(json, value.emplace(typename T::value_type{}));
        } else if constexpr (IsMap<T>) {
            for (const Json& pair : json)
                read(pair.at(1), value[pair.at(0).get<std::string>()]);
        } else if constexpr (std::ranges::range<T>) {
            if constexpr (requires { value.resize(0); })
                value.resize(json.size());
            for (size_t index = 0; index < value.size(); ++index)
                read(json.at(index), value[index]);
        } else {
            size_t index = 0;
            std::apply([&](auto&... members) { (read(json.at(index++), members), ...); }, membersOf(value));
        }
    }
};

template <size_t... index>
Message emptyMessage(size_t kind, std::index_sequence<index...> /*kinds*/) {
    return std::array<Message (*)(), sizeof...(index)>{[] { return Message(std::in_place_index<index>); }...}.at(
        kind)();
}
} // namespace

Frame encode(const Message& message) {
    Frame frame;
    const Json body = std::visit([&](const auto& value) { return Writer{frame.descriptors}.write(value); }, message);
    frame.bytes = Json::to_cbor(Json::array({message.index(), body}));
    return frame;
}

Result<Message> decode(const Frame& frame) {
    try {
        const Json json = Json::from_cbor(frame.bytes);
        Message message =
            emptyMessage(plainIn<size_t>(json.at(0)), std::make_index_sequence<std::variant_size_v<Message>>());
        std::visit([&](auto& value) { Reader{frame.descriptors}.read(json.at(1), value); }, message);
        return message;
    } catch (const std::exception& error) {
        return fail(ErrorCode::WorkerDied, "A message between Warpbench's processes could not be read: {}",
                    error.what());
    }
}
} // namespace wb
