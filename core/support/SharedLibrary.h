#pragma once
#include "core/support/Result.h"

#include <dlfcn.h>

namespace wb {
/// A library opened at run time. It stays loaded: neither NVRTC nor the driver survives being unloaded.
class SharedLibrary {
public:
    static Result<SharedLibrary> open(const std::string& name) {
        SharedLibrary library;
        library.m_handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (!library.m_handle)
            return fail(ErrorCode::Unavailable, "{}", dlerror());
        return library;
    }

    template <typename Function>
    void bind(Function*& function, const char* name) {
        function = reinterpret_cast<Function*>(dlsym(m_handle, name));
        if (!function)
            m_missing = name;
    }

    /// Fails if any bind() found nothing.
    Result<> complete() const {
        if (!m_missing.empty())
            return fail(ErrorCode::Unavailable, "it is too old to have {}", m_missing);
        return {};
    }

private:
    void* m_handle = nullptr;
    std::string m_missing;
};
} // namespace wb
