#include "core/sim/ops/Printf.h"

#include "core/support/Text.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

namespace wb::sim {
namespace {
class Arguments {
public:
    explicit Arguments(std::string_view packed) : m_packed(packed) {}

    template <typename T>
    T next() {
        T value{};
        m_offset = (m_offset + sizeof(T) - 1) / sizeof(T) * sizeof(T);
        if (m_offset + sizeof(T) <= m_packed.size())
            std::memcpy(&value, m_packed.data() + m_offset, sizeof(T));
        m_offset += sizeof(T);
        ++m_taken;
        return value;
    }
    uint32_t taken() const { return m_taken; }

private:
    std::string_view m_packed;
    size_t m_offset = 0;
    uint32_t m_taken = 0;
};

template <typename T>
std::string converted(const std::string& specification, T value) {
    // One slip in a width would print gigabytes.
    const bool isHuge = std::ranges::search_n(specification, 5, true, {}, [](char character) {
                            return character >= '0' && character <= '9';
                        }).begin() != specification.end();
    const int length = isHuge ? -1 : std::snprintf(nullptr, 0, specification.c_str(), value);
    if (length < 0)
        return specification;
    std::string text(size_t(length), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    return text.substr(0, text.find('\0'));
}
} // namespace

Printed formatPrintf(std::string_view format, std::string_view packed,
                     const std::function<std::string_view(uint64_t)>& stringAt) {
    Arguments arguments(packed);
    std::string text;
    for (size_t start = format.find('%'); start != std::string_view::npos; start = format.find('%')) {
        const size_t lengthAt = format.find_first_not_of("-+ #0123456789.*", start + 1);
        const size_t end = format.find_first_not_of("hlzjtL", lengthAt);
        if (end == std::string_view::npos)
            break;
        text += format.substr(0, start);
        std::string head;
        for (const char character : format.substr(start, lengthAt - start))
            head += character == '*' ? std::to_string(arguments.next<int>() % 4096) : std::string(1, character);
        const std::string_view length = format.substr(lengthAt, end - lengthAt);
        const std::string conversion(1, format[end]);
        if (contains("diouxX", conversion) && !length.empty() && length[0] != 'h')
            text += converted(head.append("ll").append(conversion), arguments.next<long long>());
        else if (contains("diouxXc", conversion))
            text +=
                converted(head.append(isOneOf(length, "h hh") ? length : "").append(conversion), arguments.next<int>());
        else if (contains("fFeEgGaA", conversion))
            text += converted(head + conversion, arguments.next<double>());
        else if (conversion == "s")
            text += converted(head + conversion, std::string(stringAt(arguments.next<uint64_t>())).c_str());
        else if (conversion == "p")
            text += converted(head + conversion, arguments.next<void*>());
        else
            text += conversion == "%" ? "%" : format.substr(start, end + 1 - start);
        format.remove_prefix(end + 1);
    }
    return {text.append(format), arguments.taken()};
}
} // namespace wb::sim
