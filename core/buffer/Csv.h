#pragma once
#include "core/buffer/Buffer.h"

namespace wb {
struct NumberTable {
    std::vector<Exact> values;
    Shape shape;                          ///< One row or one column has one axis.
    std::vector<std::string> columnNames; ///< From its header, if it has one.
};

/// Reads numbers as spreadsheets and scripts save them: separated by commas, semicolons, tabs, bars or spaces, under
/// any title or header rows, with comments, blank lines, quotes and decimal commas. What could be read two ways is
/// refused.
Result<NumberTable> parseNumberTable(std::string_view text);
/// A row for each line of a 2-D buffer, or else for each element. Elements with fields get a header.
std::string formatCsv(const Buffer& buffer, char separator);
} // namespace wb
