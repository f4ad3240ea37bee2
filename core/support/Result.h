#pragma once
#include <fmt/format.h>
#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace wb {
enum class ErrorCode {
    BadInput,    ///< A wrong call, or a value or file that cannot be used.
    LosesValues, ///< A conversion that only a cast may make.
    Unavailable, ///< Something that this machine lacks: a GPU, NVRTC, memory.
    WorkerDied,
    TimedOut,
    OverLimit, ///< A source that took too much of the compiler.
    Cancelled,
};

/// Something that kept Warpbench from doing its job. A fault in the user's kernel is a Finding instead.
struct Error {
    ErrorCode code = ErrorCode::BadInput;
    std::string message;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

template <typename... Args>
tl::unexpected<Error> fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected<Error>(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
tl::unexpected<Error> badInput(fmt::format_string<Args...> format, Args&&... args) {
    return fail(ErrorCode::BadInput, format, std::forward<Args>(args)...);
}

/// For map_error: puts "subject: " before the message.
inline auto about(std::string subject) {
    return [subject = std::move(subject)](Error error) {
        error.message = subject + ": " + error.message;
        return error;
    };
}
} // namespace wb

/// Returns the error of a failed Result from the enclosing function.
#define WB_CHECK(result)                                                                                               \
    if (auto&& checked = (result); !checked)                                                                           \
    return tl::unexpected<wb::Error>(checked.error())

/// Declares `name` as the value of a Result, or returns its error.
#define WB_TRY(name, result)                                                                                           \
    auto name##Result = (result);                                                                                      \
    if (!name##Result)                                                                                                 \
        return tl::unexpected<wb::Error>(name##Result.error());                                                        \
    auto& name = *name##Result // NOLINT(bugprone-macro-parentheses)
