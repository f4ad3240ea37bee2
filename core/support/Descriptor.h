#pragma once
#include <unistd.h>

#include <memory>

namespace wb {
/// A file descriptor that is closed with its last copy.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number)
        : m_number(new int(number), [](const int* owned) {
              close(*owned);
              delete owned;
          }) {}

    int number() const { return m_number ? *m_number : -1; }
    explicit operator bool() const { return number() >= 0; }

private:
    std::shared_ptr<const int> m_number;
};
} // namespace wb
