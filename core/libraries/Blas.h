#pragma once
#include "core/libraries/LibraryCall.h"

#include <library_types.h>

#include <complex>

/// cuBLAS on the simulator. Its enumerations are plain integers here, so that building needs none of its headers.
namespace wb::libraries {
enum BlasStatus : int {
    BlasSuccess = 0,
    BlasNotInitialized = 1,
    BlasInvalidValue = 7,
    BlasMappingError = 11,
    BlasExecutionFailed = 13
};
enum Transposition : int { Plain, Transposed, Conjugated };

struct BlasHandle {
    cudaStream_t stream = nullptr;
    int scalarsAreOnDevice = 0;
    int mathMode = 0;
};

struct Matrix {
    const void* start = nullptr;
    cudaDataType type = CUDA_R_32F;
    int64_t leading = 0;
    int64_t batchStride = 0;
    Transposition operation = Plain;
    bool isRowMajor = false;
};

/// d = activation(alpha a b + beta c + bias), for each of a batch.
struct Product {
    enum class Activation { None, Relu, Gelu };

    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    const void* alpha = nullptr;
    const void* beta = nullptr;
    cudaDataType scalarType = CUDA_R_32F;
    Matrix a;
    Matrix b;
    Matrix c;
    Matrix d;
    int64_t batch = 1;
    Matrix bias;
    Activation activation = Activation::None;
    bool addsMatrices = false; ///< Then d = alpha a + beta c, and there is no b.
};

BlasStatus multiply(const program::Call& call, const BlasHandle* handle, const Product& product);
BlasStatus refuse(const program::Call& call, const std::string& reason);
BlasStatus refuseHandle(const program::Call& call);

template <typename T>
constexpr cudaDataType dataTypeOf = std::is_same_v<T, float>                 ? CUDA_R_32F
                                    : std::is_same_v<T, double>              ? CUDA_R_64F
                                    : std::is_same_v<T, std::complex<float>> ? CUDA_C_32F
                                    : std::is_same_v<T, uint16_t>            ? CUDA_R_16F
                                                                             : CUDA_C_64F;

/// A factor that lies on the host, or in device memory if the handle says so.
class Factor {
public:
    Factor(const BlasHandle& handle, const char* name, const void* pointer, size_t bytes);

    const Operand& operand() const { return m_operand; }
    /// `view` is that of its operand.
    const std::byte* bytes(const std::byte* view) const { return view ? view : m_copy.data(); }
    bool isZeroOnHost() const {
        return m_operand.rowBytes == 0 &&
               std::ranges::all_of(m_copy, [](std::byte part) { return part == std::byte(); });
    }

private:
    Operand m_operand;
    std::array<std::byte, sizeof(std::complex<double>)> m_copy{};
};
} // namespace wb::libraries
