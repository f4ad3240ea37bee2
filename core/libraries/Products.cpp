// Matrix products for all of cuBLAS and cuBLASLt. Each operand is converted to a dense matrix that OpenBLAS can take.
#include "core/libraries/Blas.h"
#include "core/support/SmallFloat.h"

#include <cblas.h>

#include <numbers>

namespace wb::libraries {
namespace {
using Complex = std::complex<double>;

size_t bytesOf(cudaDataType type) {
    static const std::map<cudaDataType, size_t> sizes{{CUDA_R_8I, 1},  {CUDA_R_16F, 2}, {CUDA_R_16BF, 2},
                                                      {CUDA_R_32F, 4}, {CUDA_R_32I, 4}, {CUDA_R_64F, 8},
                                                      {CUDA_C_32F, 8}, {CUDA_C_64F, 16}};
    return sizes.contains(type) ? sizes.at(type) : 0;
}

template <typename T>
T narrowed(Complex value) {
    if constexpr (std::is_same_v<T, Complex>)
        return value;
    else
        return T(value.real());
}

template <typename T>
T load(cudaDataType type, const std::byte* bytes) {
    switch (type) {
    case CUDA_R_32F: return T(loadAs<float>(bytes));
    case CUDA_R_64F: return T(loadAs<double>(bytes));
    case CUDA_R_16F: return T(halfFormat.decode(loadAs<uint16_t>(bytes)));
    case CUDA_R_16BF: return T(bfloat16Format.decode(loadAs<uint16_t>(bytes)));
    case CUDA_R_8I: return T(loadAs<int8_t>(bytes));
    case CUDA_R_32I: return T(loadAs<int32_t>(bytes));
    case CUDA_C_32F: return narrowed<T>({loadAs<float>(bytes), loadAs<float>(bytes + sizeof(float))});
    default: return narrowed<T>({loadAs<double>(bytes), loadAs<double>(bytes + sizeof(double))});
    }
}

void store(cudaDataType type, std::byte* bytes, Complex value) {
    const auto put = [&](auto stored) { std::memcpy(bytes, &stored, sizeof stored); };
    switch (type) {
    case CUDA_R_32F: return put(float(value.real()));
    case CUDA_R_64F: return put(value.real());
    case CUDA_R_16F: return put(uint16_t(halfFormat.encode(value.real())));
    case CUDA_R_16BF: return put(uint16_t(bfloat16Format.encode(value.real())));
    case CUDA_R_8I: return put(int8_t(std::clamp(std::nearbyint(value.real()), -128.0, 127.0)));
    case CUDA_R_32I: return put(int32_t(int64_t(value.real())));
    case CUDA_C_32F: return put(std::complex<float>(value));
    default: return put(value);
    }
}

/// A matrix of `rows` by `columns`, once its operation is applied.
struct Layout {
    Matrix matrix;
    int64_t rows = 0;
    int64_t columns = 0;

    bool runsAlongRows() const { return matrix.isRowMajor != (matrix.operation != Plain); }
    int64_t runLength() const { return runsAlongRows() ? columns : rows; }
    int64_t runs() const { return runsAlongRows() ? rows : columns; }

    Operand operandFor(const char* name, int64_t batch) const {
        const auto element = int64_t(bytesOf(matrix.type));
        Operand operand{.name = name,
                        .start = matrix.start,
                        .rowBytes = uint64_t(runLength() * element),
                        .rows = uint64_t(runs()),
                        .pitch = uint64_t(matrix.leading * element)};
        if (batch == 1)
            return operand;
        return {.name = name,
                .start = matrix.start,
                .rowBytes = batch > 0 && operand.spanBytes() > 0
                                ? operand.spanBytes() + uint64_t((batch - 1) * matrix.batchStride * element)
                                : 0};
    }

    /// Calls `visit` with each element's index in column-major order, and its bytes.
    template <typename Visitor>
    void forEach(std::byte* view, int64_t item, Visitor visit) const {
        const auto element = int64_t(bytesOf(matrix.type));
        for (int64_t run = 0; run < runs(); ++run)
            for (int64_t at = 0; at < runLength(); ++at)
                visit(size_t(runsAlongRows() ? at * rows + run : run * rows + at),
                      view + (item * matrix.batchStride + run * matrix.leading + at) * element);
    }

    template <typename T>
    std::vector<T> dense(std::byte* view, int64_t item) const {
        std::vector<T> values(size_t(rows * columns));
        forEach(view, item, [&](size_t index, const std::byte* bytes) {
            values[index] = load<T>(matrix.type, bytes);
            if (matrix.operation == Conjugated)
                values[index] = narrowed<T>(std::conj(Complex(values[index])));
        });
        return values;
    }
};

template <typename T>
std::vector<T> productOf(const std::vector<T>& a, const std::vector<T>& b, int m, int n, int k) {
    std::vector<T> result(size_t(m) * size_t(n));
    const T one = 1;
    const T zero = 0;
    if constexpr (std::is_same_v<T, float>)
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, one, a.data(), m, b.data(), std::max(k, 1),
                    zero, result.data(), m);
    else if constexpr (std::is_same_v<T, double>)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, one, a.data(), m, b.data(), std::max(k, 1),
                    zero, result.data(), m);
    else
        cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, &one, a.data(), m, b.data(), std::max(k, 1),
                    &zero, result.data(), m);
    return result;
}

Complex activated(Product::Activation activation, Complex value) {
    const double x = value.real();
    if (activation == Product::Activation::Gelu)
        return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    return activation == Product::Activation::Relu ? std::max(x, 0.0) : value;
}

enum Slot : size_t { A, B, C, D, Bias, Alpha, Beta };

template <typename T>
void compute(const Product& product, const std::array<Layout, 5>& layouts, const std::byte* alphaBytes,
             const std::byte* betaBytes, const Views& views) {
    const auto alpha = load<T>(product.scalarType, alphaBytes);
    const auto beta = load<T>(product.scalarType, betaBytes);
    for (int64_t item = 0; item < product.batch && views[D]; ++item) {
        std::vector<T> result = layouts[A].dense<T>(views[A], item);
        if (!product.addsMatrices)
            result =
                productOf(result, layouts[B].dense<T>(views[B], item), int(product.m), int(product.n), int(product.k));
        const std::vector<T> former = beta != T(0) ? layouts[C].dense<T>(views[C], item) : std::vector<T>();
        const std::vector<T> bias = layouts[Bias].dense<T>(views[Bias], 0);
        layouts[D].forEach(views[D], item, [&](size_t index, std::byte* bytes) {
            const T value = alpha * result[index] + (former.empty() ? T(0) : beta * former[index]) +
                            (bias.empty() ? T(0) : bias[index % bias.size()]);
            store(product.d.type, bytes, activated(product.activation, value));
        });
    }
}
} // namespace

Factor::Factor(const BlasHandle& handle, const char* name, const void* pointer, size_t bytes) {
    if (handle.scalarsAreOnDevice != 0)
        m_operand = {.name = name, .start = pointer, .rowBytes = bytes};
    else
        std::memcpy(m_copy.data(), pointer, bytes);
}

BlasStatus refuse(const program::Call& call, const std::string& reason) {
    reportRefusal(call, reason);
    return BlasInvalidValue;
}

BlasStatus refuseHandle(const program::Call& call) {
    reportRefusal(call, "its handle was not created");
    return BlasNotInitialized;
}

BlasStatus multiply(const program::Call& call, const BlasHandle* handle, const Product& product) {
    if (!handle)
        return refuseHandle(call);
    const auto [m, n, k] = std::tie(product.m, product.n, product.k);
    if (m < 0 || n < 0 || k < 0 || product.batch < 0 || !product.alpha || !product.beta)
        return refuse(call, "a size is negative, or a factor is missing");
    if (bytesOf(product.scalarType) == 0 || bytesOf(product.a.type) == 0 || bytesOf(product.d.type) == 0)
        call.needsGpu("cuBLAS for this data type");
    const Factor alpha(*handle, "alpha", product.alpha, bytesOf(product.scalarType));
    const Factor beta(*handle, "beta", product.beta, bytesOf(product.scalarType));
    const std::array<Layout, 5> layouts{{{product.a, m, product.addsMatrices ? n : k},
                                         {product.b, product.addsMatrices ? 0 : k, n},
                                         {product.c, beta.isZeroOnHost() ? 0 : m, n},
                                         {product.d, m, n},
                                         {product.bias, product.bias.start ? m : 0, 1}}};
    constexpr std::array names{"A", "B", "C", "C", "the bias"};
    std::vector<Operand> operands;
    for (size_t slot = A; slot <= Bias; ++slot) {
        const Layout& layout = layouts[slot];
        if (slot != Bias && layout.rows > 0 && layout.matrix.leading < layout.runLength())
            return refuse(call, fmt::format("the leading dimension of {} is {}, and must be at least {}", names[slot],
                                            layout.matrix.leading, layout.runLength()));
        operands.push_back(layout.operandFor(names[slot], slot == Bias ? 1 : product.batch));
    }
    operands[C].isRead = handle->scalarsAreOnDevice == 0;
    operands[D].isRead = false;
    operands[D].isWritten = true;
    operands.insert(operands.end(), {alpha.operand(), beta.operand()});
    const auto work = [=](const Views& views) {
        const cudaDataType type = product.d.type;
        const auto run = type == CUDA_C_32F || type == CUDA_C_64F   ? compute<Complex>
                         : type == CUDA_R_64F || type == CUDA_R_32I ? compute<double>
                                                                    : compute<float>;
        run(product, layouts, alpha.bytes(views[Alpha]), beta.bytes(views[Beta]), views);
    };
    return submit(call, handle->stream, operands, work) ? BlasSuccess : BlasExecutionFailed;
}
} // namespace wb::libraries
