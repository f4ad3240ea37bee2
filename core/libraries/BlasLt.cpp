// The calls of cuBLASLt. A descriptor holds its attributes by their numbers in cublasLt.h.
#include "core/libraries/Blas.h"

using namespace wb;
using namespace wb::libraries;
using program::Call;

namespace {
using Attributes = std::map<int, int64_t>;

enum LayoutAttribute : int { Type, Order, Rows, Columns, Leading, BatchCount, BatchStride };
enum ProductAttribute : int {
    ScalarType = 1,
    PointerMode = 2,
    OperationOnA = 3,
    OperationOnB = 4,
    Epilogue = 7,
    BiasPointer = 8,
    BiasType = 26
};
enum EpilogueBit : int64_t { Default = 1, Relu = 2, Bias = 4, Gelu = 32 };

struct HeuristicResult {
    std::array<uint64_t, 8> algorithm{};
    size_t workspaceBytes = 0;
    BlasStatus status = BlasSuccess;
    float waves = 1;
    std::array<int, 4> reserved{};
};

BlasStatus create(Attributes** handle, Attributes attributes) {
    *handle = new Attributes(std::move(attributes));
    return BlasSuccess;
}

BlasStatus destroy(const Attributes* handle) {
    delete handle;
    return BlasSuccess;
}

BlasStatus set(const Call& call, Attributes* handle, int attribute, const void* value, size_t bytes) {
    if (!handle || !value || (bytes != 1 && bytes != 4 && bytes != 8))
        return refuse(call, "the descriptor, the value or its size is wrong");
    (*handle)[attribute] = bytes == 8   ? *static_cast<const int64_t*>(value)
                           : bytes == 4 ? *static_cast<const int32_t*>(value)
                                        : *static_cast<const int8_t*>(value);
    return BlasSuccess;
}

Matrix matrixOf(const Call& call, const void* start, Attributes& layout, int64_t operation = Plain) {
    if (layout[Order] > 1)
        call.needsGpu("cuBLASLt's tiled layouts");
    return {.start = start,
            .type = cudaDataType(layout[Type]),
            .leading = layout[Leading],
            .batchStride = layout[BatchStride],
            .operation = Transposition(operation),
            .isRowMajor = layout[Order] == 1};
}

std::pair<int64_t, int64_t> extentsOf(Attributes& layout, int64_t operation) {
    return operation == Plain ? std::pair(layout[Rows], layout[Columns]) : std::pair(layout[Columns], layout[Rows]);
}
} // namespace

extern "C" {
BlasStatus cublasLtCreate(Attributes** handle) {
    return create(handle, {});
}
BlasStatus cublasLtDestroy(Attributes* handle) {
    return destroy(handle);
}
BlasStatus cublasLtMatmulDescCreate(Attributes** product, int /*computation*/, cudaDataType scalarType) {
    return create(product, {{ScalarType, scalarType}, {BiasType, -1}});
}
BlasStatus cublasLtMatmulDescDestroy(Attributes* product) {
    return destroy(product);
}
BlasStatus cublasLtMatmulDescSetAttribute(Attributes* product, int attribute, const void* value, size_t bytes) {
    return set(Call(), product, attribute, value, bytes);
}
BlasStatus cublasLtMatrixLayoutDestroy(Attributes* layout) {
    return destroy(layout);
}
BlasStatus cublasLtMatrixLayoutSetAttribute(Attributes* layout, int attribute, const void* value, size_t bytes) {
    return set(Call(), layout, attribute, value, bytes);
}
BlasStatus cublasLtMatmulPreferenceCreate(Attributes** preference) {
    return create(preference, {});
}
BlasStatus cublasLtMatmulPreferenceDestroy(Attributes* preference) {
    return destroy(preference);
}
BlasStatus cublasLtMatmulPreferenceSetAttribute(Attributes* preference, int attribute, const void* value,
                                                size_t bytes) {
    return set(Call(), preference, attribute, value, bytes);
}

BlasStatus cublasLtMatrixLayoutCreate(Attributes** layout, cudaDataType type, int64_t rows, int64_t columns,
                                      int64_t leading) {
    return create(layout, {{Type, type}, {Rows, rows}, {Columns, columns}, {Leading, leading}, {BatchCount, 1}});
}

BlasStatus cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, void* /*product*/, void* /*a*/, void* /*b*/, void* /*c*/,
                                          void* /*d*/, void* /*preference*/, int wanted, HeuristicResult* results,
                                          int* count) {
    if (wanted < 1)
        return refuse(Call(), "no algorithm is asked for");
    *results = {};
    *count = 1;
    return BlasSuccess;
}

BlasStatus cublasLtMatmul(void* handle, Attributes* descriptor, const void* alpha, const void* a, Attributes* aLayout,
                          const void* b, Attributes* bLayout, const void* beta, const void* c, Attributes* cLayout,
                          void* d, Attributes* dLayout, const void* /*algorithm*/, void* /*workspace*/,
                          size_t /*workspaceBytes*/, cudaStream_t stream) {
    const Call call;
    if (!handle || !descriptor || !aLayout || !bLayout || !cLayout || !dLayout)
        return refuseHandle(call);
    Attributes& wanted = *descriptor;
    const int64_t epilogue = wanted[Epilogue];
    if ((epilogue & ~(Default | Relu | Bias | Gelu)) != 0 || wanted[PointerMode] > 1)
        call.needsGpu("this epilogue or pointer mode of cuBLASLt");
    const auto [m, k] = extentsOf(*aLayout, wanted[OperationOnA]);
    const auto [rowsOfB, n] = extentsOf(*bLayout, wanted[OperationOnB]);
    if (k != rowsOfB || extentsOf(*dLayout, Plain) != std::pair(m, n))
        return refuse(call, fmt::format("{} × {} times {} × {} does not give {} × {}", m, k, rowsOfB, n,
                                        (*dLayout)[Rows], (*dLayout)[Columns]));
    const BlasHandle settings{.stream = stream, .scalarsAreOnDevice = int(wanted[PointerMode])};
    return multiply(
        call, &settings,
        {.m = m,
         .n = n,
         .k = k,
         .alpha = alpha,
         .beta = beta,
         .scalarType = cudaDataType(wanted[ScalarType]),
         .a = matrixOf(call, a, *aLayout, wanted[OperationOnA]),
         .b = matrixOf(call, b, *bLayout, wanted[OperationOnB]),
         .c = matrixOf(call, c, *cLayout),
         .d = matrixOf(call, d, *dLayout),
         .batch = (*dLayout)[BatchCount],
         .bias = {.start = (epilogue & Bias) != 0 ? reinterpret_cast<const void*>(wanted[BiasPointer]) : nullptr,
                  .type = cudaDataType(wanted[BiasType] >= 0 ? wanted[BiasType] : (*dLayout)[Type])},
         .activation = (epilogue & Gelu) != 0   ? Product::Activation::Gelu
                       : (epilogue & Relu) != 0 ? Product::Activation::Relu
                                                : Product::Activation::None});
}
}
