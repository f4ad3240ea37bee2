// The calls of cuBLAS that manage handles, move data and multiply matrices.
#include "core/libraries/Blas.h"

#include "core/program/Transfers.h"

using namespace wb;
using namespace wb::libraries;
using program::Call;

namespace {
template <typename Action>
BlasStatus withHandle(const Call& call, BlasHandle* handle, Action action) {
    if (!handle)
        return refuseHandle(call);
    action(*handle);
    return BlasSuccess;
}

BlasStatus copyMatrix(const Call& call, int rows, int columns, int elementBytes, const void* from, int fromLeading,
                      void* to, int toLeading, cudaMemcpyKind direction) {
    if (rows < 0 || columns < 0 || elementBytes <= 0 || fromLeading < rows || toLeading < rows)
        return refuse(call, "a size is negative, or a leading dimension is too small");
    const auto unit = size_t(elementBytes);
    const bool isDense = fromLeading == rows && toLeading == rows;
    const cudaExtent extent = isDense ? cudaExtent{unit * size_t(rows) * size_t(columns), 1, 1}
                                      : cudaExtent{unit * size_t(rows), size_t(columns), 1};
    const program::Transfer copy{.to = {to, isDense ? 0 : unit * size_t(toLeading)},
                                 .from = program::Rows{from, isDense ? 0 : unit * size_t(fromLeading)},
                                 .extent = extent,
                                 .direction = direction};
    return program::transfer(call, copy) == cudaSuccess ? BlasSuccess : BlasMappingError;
}

// The type of alpha and beta follows from that of the computation, which may be given as a data type too.
cudaDataType scalarTypeFor(int computation, cudaDataType result) {
    constexpr int half = 64;
    constexpr int whole = 72;
    if (computation < half)
        return cudaDataType(computation);
    if (computation <= half + 1)
        return CUDA_R_16F;
    if (computation == whole || computation == whole + 1)
        return CUDA_R_32I;
    return result == CUDA_R_64F || result == CUDA_C_32F || result == CUDA_C_64F ? result : CUDA_R_32F;
}

BlasStatus multiplyEach(const Call& call, const BlasHandle* handle, Product product, int count) {
    std::array<std::vector<const void*>, 3> pointers;
    for (size_t which = 0; const Matrix* matrix : {&product.a, &product.b, &product.c}) {
        std::vector<const void*>& list = pointers[which++];
        list.resize(size_t(std::max(count, 0)));
        const Operand table{
            .name = "an array of pointers", .start = matrix->start, .rowBytes = list.size() * sizeof(void*)};
        if (!handle || !submit(call, handle->stream, {table}, [&](const Views& views) {
                std::copy_n(reinterpret_cast<const void**>(views[0]), list.size(), list.begin());
            }))
            return BlasExecutionFailed;
    }
    for (size_t item = 0; item < pointers[0].size(); ++item) {
        product.a.start = pointers[0][item];
        product.b.start = pointers[1][item];
        product.c.start = product.d.start = pointers[2][item];
        if (const BlasStatus status = multiply(call, handle, product))
            return status;
    }
    return BlasSuccess;
}

Product productOf(int m, int n, int k, const void* alpha, const void* beta, cudaDataType scalarType, const Matrix& a,
                  const Matrix& b, const Matrix& c, int batch = 1) {
    return {.m = m,
            .n = n,
            .k = k,
            .alpha = alpha,
            .beta = beta,
            .scalarType = scalarType,
            .a = a,
            .b = b,
            .c = c,
            .d = c,
            .batch = batch};
}

// A vector is a matrix of one row, with its stride as the leading dimension.
Matrix columnOf(const void* start, cudaDataType type, int stride) {
    return {.start = start, .type = type, .leading = stride, .isRowMajor = true};
}
} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {
BlasStatus cublasCreate_v2(BlasHandle** handle) {
    *handle = new BlasHandle;
    return BlasSuccess;
}

BlasStatus cublasDestroy_v2(BlasHandle* handle) {
    const Call call;
    call->streams.waitForAll();
    return withHandle(call, handle, [](BlasHandle& known) { delete &known; });
}

BlasStatus cublasSetStream_v2(BlasHandle* handle, cudaStream_t stream) {
    return withHandle(Call(), handle, [&](BlasHandle& known) { known.stream = stream; });
}
BlasStatus cublasGetStream_v2(BlasHandle* handle, cudaStream_t* stream) {
    return withHandle(Call(), handle, [&](BlasHandle& known) { *stream = known.stream; });
}
BlasStatus cublasSetPointerMode_v2(BlasHandle* handle, int mode) {
    return withHandle(Call(), handle, [&](BlasHandle& known) { known.scalarsAreOnDevice = mode; });
}
BlasStatus cublasGetPointerMode_v2(BlasHandle* handle, int* mode) {
    return withHandle(Call(), handle, [&](BlasHandle& known) { *mode = known.scalarsAreOnDevice; });
}
BlasStatus cublasSetMathMode(BlasHandle* handle, int mode) {
    return withHandle(Call(), handle, [&](BlasHandle& known) { known.mathMode = mode; });
}
BlasStatus cublasGetMathMode(BlasHandle* handle, int* mode) {
    return withHandle(Call(), handle, [&](BlasHandle& known) { *mode = known.mathMode; });
}
BlasStatus cublasSetWorkspace_v2(BlasHandle* handle, void* /*memory*/, size_t /*bytes*/) {
    return withHandle(Call(), handle, [](BlasHandle&) {});
}

BlasStatus cublasGetVersion_v2(BlasHandle* /*handle*/, int* version) {
    *version = Call()->request.program.cudaVersion * 10;
    return BlasSuccess;
}

const char* cublasGetStatusName(BlasStatus status) {
    switch (status) {
    case BlasSuccess: return "CUBLAS_STATUS_SUCCESS";
    case BlasNotInitialized: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case BlasInvalidValue: return "CUBLAS_STATUS_INVALID_VALUE";
    case BlasMappingError: return "CUBLAS_STATUS_MAPPING_ERROR";
    default: return "CUBLAS_STATUS_EXECUTION_FAILED";
    }
}

const char* cublasGetStatusString(BlasStatus status) {
    return cublasGetStatusName(status);
}

BlasStatus cublasSetMatrix(int rows, int columns, int bytes, const void* from, int fromLeading, void* to,
                           int toLeading) {
    return copyMatrix(Call(), rows, columns, bytes, from, fromLeading, to, toLeading, cudaMemcpyHostToDevice);
}

BlasStatus cublasGetMatrix(int rows, int columns, int bytes, const void* from, int fromLeading, void* to,
                           int toLeading) {
    return copyMatrix(Call(), rows, columns, bytes, from, fromLeading, to, toLeading, cudaMemcpyDeviceToHost);
}

BlasStatus cublasSetVector(int count, int bytes, const void* from, int fromStride, void* to, int toStride) {
    return copyMatrix(Call(), 1, count, bytes, from, fromStride, to, toStride, cudaMemcpyHostToDevice);
}

BlasStatus cublasGetVector(int count, int bytes, const void* from, int fromStride, void* to, int toStride) {
    return copyMatrix(Call(), 1, count, bytes, from, fromStride, to, toStride, cudaMemcpyDeviceToHost);
}

BlasStatus cublasGemmStridedBatchedEx(BlasHandle* handle, Transposition onA, Transposition onB, int m, int n, int k,
                                      const void* alpha, const void* a, cudaDataType aType, int lda, long long aStride,
                                      const void* b, cudaDataType bType, int ldb, long long bStride, const void* beta,
                                      void* c, cudaDataType cType, int ldc, long long cStride, int batch,
                                      int computation, int /*algorithm*/) {
    return multiply(Call(), handle,
                    productOf(m, n, k, alpha, beta, scalarTypeFor(computation, cType), {a, aType, lda, aStride, onA},
                              {b, bType, ldb, bStride, onB}, {c, cType, ldc, cStride}, batch));
}

BlasStatus cublasGemmEx(BlasHandle* handle, Transposition onA, Transposition onB, int m, int n, int k,
                        const void* alpha, const void* a, cudaDataType aType, int lda, const void* b,
                        cudaDataType bType, int ldb, const void* beta, void* c, cudaDataType cType, int ldc,
                        int computation, int /*algorithm*/) {
    return multiply(Call(), handle,
                    productOf(m, n, k, alpha, beta, scalarTypeFor(computation, cType), {a, aType, lda, 0, onA},
                              {b, bType, ldb, 0, onB}, {c, cType, ldc}));
}

BlasStatus cublasSgemmEx(BlasHandle* handle, Transposition onA, Transposition onB, int m, int n, int k,
                         const float* alpha, const void* a, cudaDataType aType, int lda, const void* b,
                         cudaDataType bType, int ldb, const float* beta, void* c, cudaDataType cType, int ldc) {
    return multiply(
        Call(), handle,
        productOf(m, n, k, alpha, beta, CUDA_R_32F, {a, aType, lda, 0, onA}, {b, bType, ldb, 0, onB}, {c, cType, ldc}));
}

#define WB_PRODUCTS(gemm, letter, T)                                                                                   \
    BlasStatus gemm(BlasHandle* handle, Transposition onA, Transposition onB, int m, int n, int k, const T* alpha,     \
                    const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {                          \
        constexpr cudaDataType type = dataTypeOf<T>;                                                                   \
        return multiply(                                                                                               \
            Call(), handle,                                                                                            \
            productOf(m, n, k, alpha, beta, type, {a, type, lda, 0, onA}, {b, type, ldb, 0, onB}, {c, type, ldc}));    \
    }                                                                                                                  \
    BlasStatus cublas##letter##gemmStridedBatched(BlasHandle* handle, Transposition onA, Transposition onB, int m,     \
                                                  int n, int k, const T* alpha, const T* a, int lda,                   \
                                                  long long aStride, const T* b, int ldb, long long bStride,           \
                                                  const T* beta, T* c, int ldc, long long cStride, int batch) {        \
        constexpr cudaDataType type = dataTypeOf<T>;                                                                   \
        return multiply(Call(), handle,                                                                                \
                        productOf(m, n, k, alpha, beta, type, {a, type, lda, aStride, onA},                            \
                                  {b, type, ldb, bStride, onB}, {c, type, ldc, cStride}, batch));                      \
    }                                                                                                                  \
    BlasStatus cublas##letter##gemmBatched(BlasHandle* handle, Transposition onA, Transposition onB, int m, int n,     \
                                           int k, const T* alpha, const T* const* a, int lda, const T* const* b,       \
                                           int ldb, const T* beta, T* const* c, int ldc, int batch) {                  \
        constexpr cudaDataType type = dataTypeOf<T>;                                                                   \
        return multiplyEach(                                                                                           \
            Call(), handle,                                                                                            \
            productOf(m, n, k, alpha, beta, type, {a, type, lda, 0, onA}, {b, type, ldb, 0, onB}, {c, type, ldc}),     \
            batch);                                                                                                    \
    }

#define WB_PRODUCTS_AND_SUMS(letter, T)                                                                                \
    WB_PRODUCTS(cublas##letter##gemm_v2, letter, T)                                                                    \
    BlasStatus cublas##letter##gemv_v2(BlasHandle* handle, Transposition onA, int m, int n, const T* alpha,            \
                                       const T* a, int lda, const T* x, int xStride, const T* beta, T* y,              \
                                       int yStride) {                                                                  \
        constexpr cudaDataType type = dataTypeOf<T>;                                                                   \
        return multiply(Call(), handle,                                                                                \
                        productOf(onA == Plain ? m : n, 1, onA == Plain ? n : m, alpha, beta, type,                    \
                                  {a, type, lda, 0, onA}, columnOf(x, type, xStride), columnOf(y, type, yStride)));    \
    }                                                                                                                  \
    BlasStatus cublas##letter##geam(BlasHandle* handle, Transposition onA, Transposition onB, int m, int n,            \
                                    const T* alpha, const T* a, int lda, const T* beta, const T* b, int ldb, T* c,     \
                                    int ldc) {                                                                         \
        constexpr cudaDataType type = dataTypeOf<T>;                                                                   \
        Product sum = productOf(m, n, 0, alpha, beta, type, {a, type, lda, 0, onA}, {}, {b, type, ldb, 0, onB});       \
        sum.d = {c, type, ldc};                                                                                        \
        sum.addsMatrices = true;                                                                                       \
        return multiply(Call(), handle, sum);                                                                          \
    }

WB_PRODUCTS(cublasHgemm, H, uint16_t)
WB_PRODUCTS_AND_SUMS(S, float)
WB_PRODUCTS_AND_SUMS(D, double)
WB_PRODUCTS_AND_SUMS(C, std::complex<float>)
WB_PRODUCTS_AND_SUMS(Z, std::complex<double>)
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
