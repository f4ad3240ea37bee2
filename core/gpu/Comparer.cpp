#include "core/gpu/Comparer.h"

namespace wb {
namespace {
// PTX, because the run worker has no compiler, and every driver can assemble this. Each thread takes 16 bytes, and
// the first few threads also take one of the bytes that are left over.
constexpr auto comparison = R"(.version 6.3
.target sm_50
.address_size 64
.visible .global .u32 differs;
.visible .entry compare(.param .u64 first, .param .u64 second, .param .u64 bytes) {
    .reg .b64 a, b, size, whole, thread, offset, place, a0, a1, b0, b1;
    .reg .b32 block, lane;
    .reg .pred inside, found;
    ld.param.u64 a, [first];
    ld.param.u64 b, [second];
    ld.param.u64 size, [bytes];
    mov.u32 block, %ctaid.x;
    mov.u32 lane, %tid.x;
    cvt.u64.u32 thread, lane;
    mad.wide.u32 thread, block, 256, thread;
    and.b64 whole, size, -16;
    shl.b64 offset, thread, 4;
    setp.lt.u64 inside, offset, whole;
    add.u64 place, a, offset;
    @inside ld.global.v2.b64 {a0, a1}, [place];
    add.u64 place, b, offset;
    @inside ld.global.v2.b64 {b0, b1}, [place];
    setp.ne.b64 found, a0, b0;
    setp.ne.or.b64 found, a1, b1, found;
    and.pred found, found, inside;
    @found st.global.u32 [differs], 1;
    add.u64 offset, whole, thread;
    setp.lt.u64 inside, offset, size;
    add.u64 place, a, offset;
    @inside ld.global.u8 a0, [place];
    add.u64 place, b, offset;
    @inside ld.global.u8 b0, [place];
    setp.ne.and.b64 found, a0, b0, inside;
    @found st.global.u32 [differs], 1;
    ret;
})";
constexpr unsigned threadsPerBlock = 256;
constexpr std::string_view comparing = "compare buffers";
} // namespace

Result<> Comparer::prepare() {
    if (m_kernel)
        return {};
    Driver::Handle module = nullptr;
    size_t bytes = 0;
    WB_CHECK(m_driver.check(m_driver.loadModule(&module, comparison), comparing));
    WB_CHECK(m_driver.check(m_driver.variable(&m_flag, &bytes, module, "differs"), comparing));
    return m_driver.check(m_driver.function(&m_kernel, module, "compare"), comparing);
}

Result<> Comparer::start(DeviceAddress first, DeviceAddress second, uint64_t bytes) {
    std::array<void*, 3> parameters{&first, &second, &bytes};
    return m_driver.check(m_driver.launch(m_kernel, unsigned(bytes / 16 / threadsPerBlock + 1), 1, 1, threadsPerBlock,
                                          1, 1, 0, nullptr, parameters.data(), nullptr),
                          comparing);
}

Result<bool> Comparer::differ(DeviceAddress first, DeviceAddress second, uint64_t bytes) {
    uint32_t differs = 0;
    WB_CHECK(prepare());
    WB_CHECK(m_driver.check(m_driver.fillWords(m_flag, 0, 1), comparing));
    WB_CHECK(start(first, second, bytes));
    return m_driver.check(m_driver.download(&differs, m_flag, sizeof differs), comparing).map([&] {
        return differs != 0;
    });
}

Result<> Comparer::sweep(DeviceAddress address, uint64_t bytes) {
    return prepare().and_then([&] { return start(address, address, bytes); });
}
} // namespace wb
