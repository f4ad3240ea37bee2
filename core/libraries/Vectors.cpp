// The calls of cuBLAS that work on vectors.
#include "core/libraries/Blas.h"

#include <cblas.h>

using namespace wb;
using namespace wb::libraries;
using program::Call;

namespace {
template <typename T>
Operand vectorOf(const char* name, const T* start, int count, int stride, bool isRead = true, bool isWritten = false) {
    return {.name = name,
            .start = start,
            .rowBytes = sizeof(T),
            .rows = uint64_t(std::max(count, 0)),
            .pitch = sizeof(T) * uint64_t(std::abs(stride)),
            .isRead = isRead,
            .isWritten = isWritten};
}

template <typename T>
T* as(std::byte* view) {
    return reinterpret_cast<T*>(view);
}

/// `work` gets alpha, x and y.
template <typename T, typename Work>
BlasStatus update(const Call& call, const BlasHandle* handle, const T* alpha, const Operand& x, const Operand& y,
                  Work work) {
    if (!handle)
        return refuseHandle(call);
    const T one = 1;
    const Factor factor(alpha ? *handle : BlasHandle(), "alpha", alpha ? alpha : &one, sizeof(T));
    const auto run = [=](const Views& views) {
        work(loadAs<T>(factor.bytes(views[2])), as<T>(views[0]), as<T>(views[1]));
    };
    return submit(call, handle->stream, {x, y, factor.operand()}, run) ? BlasSuccess : BlasExecutionFailed;
}

/// The host waits, unless the result goes into device memory.
template <typename T, typename Value, typename Work>
BlasStatus reduce(const Call& call, const BlasHandle* handle, const Operand& x, const Operand& y, Value* result,
                  Work work) {
    if (!handle)
        return refuseHandle(call);
    const bool isOnDevice = handle->scalarsAreOnDevice != 0;
    const auto run = [=](const Views& views) {
        *(isOnDevice ? as<Value>(views[2]) : result) = Value(work(as<T>(views[0]), as<T>(views[1])));
    };
    const Operand target = vectorOf("the result", result, int(isOnDevice), 1, false, true);
    return submit(call, handle->stream, {x, y, target}, run, !isOnDevice) ? BlasSuccess : BlasExecutionFailed;
}
} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WB_VECTOR_CALLS(Letter, letter, T)                                                                             \
    BlasStatus cublas##Letter##axpy_v2(BlasHandle* handle, int n, const T* alpha, const T* x, int xStride, T* y,       \
                                       int yStride) {                                                                  \
        return update(Call(), handle, alpha, vectorOf("x", x, n, xStride), vectorOf("y", y, n, yStride, true, true),   \
                      [=](T factor, T* from, T* to) { cblas_##letter##axpy(n, factor, from, xStride, to, yStride); }); \
    }                                                                                                                  \
    BlasStatus cublas##Letter##scal_v2(BlasHandle* handle, int n, const T* alpha, T* x, int stride) {                  \
        return update(Call(), handle, alpha, vectorOf("x", x, n, stride, true, true), {},                              \
                      [=](T factor, T* own, T*) { cblas_##letter##scal(n, factor, own, stride); });                    \
    }                                                                                                                  \
    BlasStatus cublas##Letter##copy_v2(BlasHandle* handle, int n, const T* x, int xStride, T* y, int yStride) {        \
        return update<T>(Call(), handle, nullptr, vectorOf("x", x, n, xStride),                                        \
                         vectorOf("y", y, n, yStride, false, true),                                                    \
                         [=](T, T* from, T* to) { cblas_##letter##copy(n, from, xStride, to, yStride); });             \
    }                                                                                                                  \
    BlasStatus cublas##Letter##swap_v2(BlasHandle* handle, int n, T* x, int xStride, T* y, int yStride) {              \
        return update<T>(Call(), handle, nullptr, vectorOf("x", x, n, xStride, true, true),                            \
                         vectorOf("y", y, n, yStride, true, true),                                                     \
                         [=](T, T* one, T* other) { cblas_##letter##swap(n, one, xStride, other, yStride); });         \
    }                                                                                                                  \
    BlasStatus cublas##Letter##dot_v2(BlasHandle* handle, int n, const T* x, int xStride, const T* y, int yStride,     \
                                      T* result) {                                                                     \
        return reduce<T>(Call(), handle, vectorOf("x", x, n, xStride), vectorOf("y", y, n, yStride), result,           \
                         [=](T* one, T* other) { return cblas_##letter##dot(n, one, xStride, other, yStride); });      \
    }                                                                                                                  \
    BlasStatus cublas##Letter##nrm2_v2(BlasHandle* handle, int n, const T* x, int stride, T* result) {                 \
        return reduce<T>(Call(), handle, vectorOf("x", x, n, stride), {}, result,                                      \
                         [=](T* own, T*) { return cblas_##letter##nrm2(n, own, stride); });                            \
    }                                                                                                                  \
    BlasStatus cublas##Letter##asum_v2(BlasHandle* handle, int n, const T* x, int stride, T* result) {                 \
        return reduce<T>(Call(), handle, vectorOf("x", x, n, stride), {}, result,                                      \
                         [=](T* own, T*) { return cblas_##letter##asum(n, own, stride); });                            \
    }                                                                                                                  \
    BlasStatus cublasI##letter##amax_v2(BlasHandle* handle, int n, const T* x, int stride, int* result) {              \
        return reduce<T>(Call(), handle, vectorOf("x", x, n, stride), {}, result,                                      \
                         [=](T* own, T*) { return n > 0 ? cblas_i##letter##amax(n, own, stride) + 1 : 0; });           \
    }                                                                                                                  \
    BlasStatus cublasI##letter##amin_v2(BlasHandle* handle, int n, const T* x, int stride, int* result) {              \
        return reduce<T>(Call(), handle, vectorOf("x", x, n, stride), {}, result,                                      \
                         [=](T* own, T*) { return n > 0 ? cblas_i##letter##amin(n, own, stride) + 1 : 0; });           \
    }

extern "C" {
WB_VECTOR_CALLS(S, s, float)
WB_VECTOR_CALLS(D, d, double)
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
