// The calls of cuFFT, computed in double precision by Eigen.
#include "core/libraries/LibraryCall.h"

#include <unsupported/Eigen/FFT>

using namespace wb;
using namespace wb::libraries;
using program::Call;

namespace {
using Complex = std::complex<double>;
enum FftStatus : int {
    FftSuccess = 0,
    InvalidPlan = 1,
    InvalidType = 3,
    InvalidValue = 4,
    ExecutionFailed = 6,
    InvalidSize = 8
};
enum FftType : int { R2C = 0x2a, C2R = 0x2c, C2C = 0x29, D2Z = 0x6a, Z2D = 0x6c, Z2Z = 0x69 };
constexpr int forward = -1;
constexpr int inverse = 1;

/// Where the elements of the input or the output lie.
struct Placement {
    Shape embedding; ///< Empty for dense data.
    uint64_t stride = 1;
    uint64_t distance = 0;
};

struct Plan {
    FftType type = C2C;
    Shape extents;
    uint64_t batch = 1;
    std::array<Placement, 2> placements;
    cudaStream_t stream = nullptr;
};
std::map<int, Plan> plans;

/// One side of a transform.
struct Side {
    Shape extents;
    Placement placement;
    bool isReal = false;
    size_t scalarBytes = 0;

    size_t elementBytes() const { return isReal ? scalarBytes : 2 * scalarBytes; }

    uint64_t offsetOf(uint64_t item, uint64_t index) const {
        uint64_t offset = 0;
        uint64_t step = placement.stride;
        for (size_t axis = extents.size(); axis-- > 0; step *= placement.embedding[axis]) {
            offset += index % extents[axis] * step;
            index /= extents[axis];
        }
        return (item * placement.distance + offset) * elementBytes();
    }

    Complex load(const std::byte* bytes) const {
        const auto part = [&](size_t index) {
            return scalarBytes == 4 ? loadAs<float>(bytes + 4 * index) : loadAs<double>(bytes + 8 * index);
        };
        return {part(0), isReal ? 0 : part(1)};
    }

    void store(std::byte* bytes, Complex value) const {
        const std::complex<float> single(value);
        std::memcpy(bytes, scalarBytes == 4 ? static_cast<const void*>(&single) : &value, elementBytes());
    }
};

// Of a real signal's spectrum only half is kept. In place, its rows are padded to hold that half.
Side sideOf(const Plan& plan, bool isOutput, bool isInPlace) {
    const bool isFromReal = plan.type == R2C || plan.type == D2Z;
    const bool isToReal = plan.type == C2R || plan.type == Z2D;
    Side side{.extents = plan.extents,
              .placement = plan.placements[size_t(isOutput)],
              .isReal = isOutput ? isToReal : isFromReal,
              .scalarBytes = plan.type >= Z2Z ? sizeof(double) : sizeof(float)};
    const uint64_t half = plan.extents.back() / 2 + 1;
    if ((isFromReal || isToReal) && !side.isReal)
        side.extents.back() = half;
    if (side.placement.embedding.empty()) {
        side.placement = {.embedding = side.extents};
        if (side.isReal && isInPlace)
            side.placement.embedding.back() = 2 * half;
        side.placement.distance = countOf(side.placement.embedding);
    }
    return side;
}

void transformAxis(Eigen::FFT<double>& fft, std::vector<Complex>& values, const Shape& extents, size_t axis,
                   int direction) {
    const uint64_t length = extents[axis];
    const uint64_t step = countOf(Shape(extents.begin() + ptrdiff_t(axis) + 1, extents.end()));
    std::vector<Complex> line(length);
    std::vector<Complex> result(length);
    for (uint64_t index = 0; length > 1 && index < values.size() / length; ++index) {
        Complex* first = &values[index / step * step * length + index % step];
        for (uint64_t at = 0; at < length; ++at)
            line[at] = first[at * step];
        if (direction == forward)
            fft.fwd(result, line);
        else
            fft.inv(result, line);
        for (uint64_t at = 0; at < length; ++at)
            first[at * step] = result[at];
    }
}

void transform(const Plan& plan, const Side& input, const Side& output, int direction, const Views& views) {
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::Unscaled);
    const uint64_t width = plan.extents.back();
    const auto placeOf = [&](const Side& side, uint64_t index) {
        return index / side.extents.back() * width + index % side.extents.back();
    };
    for (uint64_t item = 0; item < plan.batch; ++item) {
        std::vector<Complex> values(countOf(plan.extents));
        for (uint64_t index = 0, count = countOf(input.extents); index < count; ++index)
            values[placeOf(input, index)] = input.load(views[0] + input.offsetOf(item, index));
        for (size_t axis = 0; axis + 1 < plan.extents.size(); ++axis)
            transformAxis(fft, values, plan.extents, axis, direction);
        for (uint64_t row = 0; row < values.size(); row += width) // each row is now the spectrum of a real one
            for (uint64_t at = input.extents.back(); at < width; ++at)
                values[row + at] = std::conj(values[row + width - at]);
        transformAxis(fft, values, plan.extents, plan.extents.size() - 1, direction);
        for (uint64_t index = 0, count = countOf(output.extents); index < count; ++index)
            output.store(views[1] + output.offsetOf(item, index), values[placeOf(output, index)]);
    }
}

FftStatus refuse(const Call& call, FftStatus status, const std::string& reason) {
    reportRefusal(call, reason);
    return status;
}

FftStatus refusePlan(const Call& call) {
    return refuse(call, InvalidPlan, "its plan was not made");
}

FftStatus execute(const Call& call, int handle, FftType type, const void* from, void* to, int direction) {
    if (!plans.contains(handle) || plans[handle].extents.empty())
        return refusePlan(call);
    const Plan& plan = plans[handle];
    if (plan.type != type || (direction != forward && direction != inverse))
        return refuse(call, InvalidValue, "the plan is for another type of transform, or the direction is none");
    const Side input = sideOf(plan, false, from == to);
    const Side output = sideOf(plan, true, from == to);
    const auto bytesOf = [&](const Side& side) {
        return side.offsetOf(plan.batch - 1, countOf(side.extents) - 1) + side.elementBytes();
    };
    const bool isSubmitted =
        submit(call, plan.stream,
               {{.name = "the input", .start = from, .rowBytes = bytesOf(input)},
                {.name = "the output", .start = to, .rowBytes = bytesOf(output), .isRead = false, .isWritten = true}},
               [=](const Views& views) { transform(plan, input, output, direction, views); });
    return isSubmitted ? FftSuccess : ExecutionFailed;
}

FftStatus make(const Call& call, int handle, std::span<const int> extents, FftType type, int batch, size_t* workBytes) {
    if (!plans.contains(handle))
        return refusePlan(call);
    if (extents.empty() || extents.size() > 3 || std::ranges::min(extents) < 1 || batch < 1)
        return refuse(call, InvalidSize, "a size is below 1, or there are more than 3 dimensions");
    if (std::ranges::count(std::array{R2C, C2R, C2C, D2Z, Z2D, Z2Z}, type) == 0)
        return refuse(call, InvalidType, "the type of transform is none");
    plans[handle] = {.type = type,
                     .extents = {extents.begin(), extents.end()},
                     .batch = uint64_t(batch),
                     .stream = plans[handle].stream};
    if (workBytes)
        *workBytes = 0;
    return FftSuccess;
}

int newPlan(const Call& /*lock*/) {
    static int handles = 0;
    plans[++handles];
    return handles;
}
} // namespace

extern "C" {
FftStatus cufftCreate(int* plan) {
    *plan = newPlan(Call());
    return FftSuccess;
}

FftStatus cufftDestroy(int plan) {
    const Call call;
    return plans.erase(plan) > 0 ? FftSuccess : refusePlan(call);
}

FftStatus cufftSetStream(int plan, cudaStream_t stream) {
    const Call call;
    if (!plans.contains(plan))
        return refusePlan(call);
    plans[plan].stream = stream;
    return FftSuccess;
}

FftStatus cufftMakePlan1d(int plan, int width, FftType type, int batch, size_t* workBytes) {
    return make(Call(), plan, std::array{width}, type, batch, workBytes);
}
FftStatus cufftMakePlan2d(int plan, int height, int width, FftType type, size_t* workBytes) {
    return make(Call(), plan, std::array{height, width}, type, 1, workBytes);
}
FftStatus cufftMakePlan3d(int plan, int depth, int height, int width, FftType type, size_t* workBytes) {
    return make(Call(), plan, std::array{depth, height, width}, type, 1, workBytes);
}

FftStatus cufftMakePlanMany(int plan, int rank, const int* extents, const int* inputEmbedding, int inputStride,
                            int inputDistance, const int* outputEmbedding, int outputStride, int outputDistance,
                            FftType type, int batch, size_t* workBytes) {
    const Call call;
    const FftStatus status = make(call, plan, {extents, size_t(std::max(rank, 0))}, type, batch, workBytes);
    if (status == FftSuccess && inputEmbedding && outputEmbedding)
        plans[plan].placements = {
            Placement{{inputEmbedding, inputEmbedding + rank}, uint64_t(inputStride), uint64_t(inputDistance)},
            Placement{{outputEmbedding, outputEmbedding + rank}, uint64_t(outputStride), uint64_t(outputDistance)}};
    return status;
}

FftStatus cufftPlan1d(int* plan, int width, FftType type, int batch) {
    cufftCreate(plan);
    return cufftMakePlan1d(*plan, width, type, batch, nullptr);
}

FftStatus cufftPlan2d(int* plan, int height, int width, FftType type) {
    cufftCreate(plan);
    return cufftMakePlan2d(*plan, height, width, type, nullptr);
}

FftStatus cufftPlan3d(int* plan, int depth, int height, int width, FftType type) {
    cufftCreate(plan);
    return cufftMakePlan3d(*plan, depth, height, width, type, nullptr);
}

FftStatus cufftPlanMany(int* plan, int rank, const int* extents, const int* inputEmbedding, int inputStride,
                        int inputDistance, const int* outputEmbedding, int outputStride, int outputDistance,
                        FftType type, int batch) {
    cufftCreate(plan);
    return cufftMakePlanMany(*plan, rank, extents, inputEmbedding, inputStride, inputDistance, outputEmbedding,
                             outputStride, outputDistance, type, batch, nullptr);
}

FftStatus cufftExecC2C(int plan, void* from, void* to, int direction) {
    return execute(Call(), plan, C2C, from, to, direction);
}
FftStatus cufftExecZ2Z(int plan, void* from, void* to, int direction) {
    return execute(Call(), plan, Z2Z, from, to, direction);
}
FftStatus cufftExecR2C(int plan, void* from, void* to) {
    return execute(Call(), plan, R2C, from, to, forward);
}
FftStatus cufftExecD2Z(int plan, void* from, void* to) {
    return execute(Call(), plan, D2Z, from, to, forward);
}
FftStatus cufftExecC2R(int plan, void* from, void* to) {
    return execute(Call(), plan, C2R, from, to, inverse);
}
FftStatus cufftExecZ2D(int plan, void* from, void* to) {
    return execute(Call(), plan, Z2D, from, to, inverse);
}
}
