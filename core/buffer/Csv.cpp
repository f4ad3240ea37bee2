#include "core/buffer/Csv.h"

#include "core/support/Text.h"

#include <csv.h>

#include <algorithm>
#include <cmath>

namespace wb {
namespace {
using Cells = std::vector<std::string>;

struct Line {
    std::string_view text;
    size_t number = 0;
    size_t emptyRowBefore = 0; ///< The number of a line of nothing but separators, since the line before.
};

// These start like comments, but stand where a value should be.
bool startsWithSpreadsheetError(std::string_view text) {
    return isOneOf(text.substr(0, text.find_first_of(" \t,;|\"")),
                   "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC!");
}

std::string_view withoutComment(std::string_view line) {
    for (size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1))
        if ((line.find_first_not_of(" \t,;|\"") == at || line[at - 1] == ' ') &&
            !startsWithSpreadsheetError(line.substr(at)))
            return line.substr(0, at);
    return line;
}

std::vector<Line> linesWithContent(std::string_view text) {
    std::vector<Line> lines;
    size_t emptyRow = 0;
    for (size_t number = 1; !text.empty(); ++number) {
        const auto end =
            size_t(std::ranges::find_if(text, [](char character) { return character == '\n' || character == '\r'; }) -
                   text.begin());
        const std::string_view line = withoutComment(text.substr(0, end));
        const size_t first = line.find_first_not_of(" \t,;|\"\x1a");
        if (trimmed(line) == R"("")") // so pandas writes a NaN that is alone in its row
            lines.push_back({"nan", number, std::exchange(emptyRow, 0)});
        else if (first != std::string_view::npos && !line.substr(first).starts_with("//"))
            lines.push_back({line, number, std::exchange(emptyRow, 0)});
        else if (line.size() == end && first == std::string_view::npos && contains(line, ","))
            emptyRow = number;
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    return lines;
}

Cells cellsOf(std::string_view line, char separator) {
    Cells cells;
    csv_parser parser{};
    csv_init(&parser, 0);
    csv_set_delim(&parser, static_cast<unsigned char>(separator));
    csv_set_space_func(&parser, [](unsigned char) { return 0; });
    const auto addCell = [](void* text, size_t length, void* list) {
        std::string_view cell = trimmed({static_cast<const char*>(text), text ? length : 0});
        if (cell.size() > 1 && (cell[0] == '"' || cell[0] == '\'') && cell.back() == cell[0])
            cell = trimmed(cell.substr(1, cell.size() - 2));
        std::string& added = static_cast<Cells*>(list)->emplace_back(cell);
        if (std::ranges::any_of(cell, [](unsigned char byte) { return byte >= 0x80; }))
            added = replaced(replaced(added, "\u2212", "-"), "\u00a0", "");
    };
    csv_parse(&parser, line.data(), line.size(), addCell, nullptr, &cells);
    csv_fini(&parser, addCell, nullptr, &cells);
    csv_free(&parser);
    if (separator == ' ')
        std::erase(cells, "");
    return cells;
}

std::optional<Exact> numberIn(const std::string& cell) {
    if (const auto number = parseLiteral(contains(cell, ",") && !contains(cell, ".") ? replaced(cell, ",", ".") : cell))
        return number;
    return isOneOf(lowered(cell), "na n/a #n/a null") ? std::optional<Exact>(NAN) : std::nullopt;
}

size_t countNumbers(const Cells& cells) {
    return size_t(std::ranges::count_if(cells, [](const std::string& cell) { return numberIn(cell).has_value(); }));
}

// Judged by the last lines, which are data even under a title and a header.
char separatorOf(std::span<const Line> lines) {
    const std::span<const Line> sample = lines.last(std::min<size_t>((lines.size() + 1) / 2, 20));
    const auto inSample = [&](char separator) {
        return std::ranges::any_of(sample,
                                   [&](const Line& line) { return cellsOf(trimmed(line.text), separator).size() > 1; });
    };
    for (const char separator : {';', '|'})
        if (inSample(separator))
            return separator;
    // With "1,5 2,5" the commas are decimal: no comma splits it into numbers.
    const auto splitsCleanly = [&](const Line& line) {
        return std::ranges::all_of(cellsOf(line.text, ','),
                                   [](const std::string& cell) { return cell.empty() || numberIn(cell); });
    };
    if (inSample(',') && (std::ranges::all_of(sample, splitsCleanly) || (!inSample('\t') && !inSample(' '))))
        return ',';
    return inSample('\t')                                         ? '\t'
           : inSample(' ') && !contains(sample.back().text, ", ") ? ' '
           : inSample(',')                                        ? ','
                                                                  : ';';
}

/// "1,234" is a thousand and more in one country and about one in another. Other cells of the file may tell which.
class CommaReading {
public:
    void see(const std::string& cell, size_t line) {
        const size_t comma = cell.find(',');
        m_sawPoint |= contains(cell, ".");
        if (comma == std::string::npos)
            return;
        const size_t digits = comma - size_t(cell[0] == '-');
        m_isSurelyDecimal |= cell.size() - comma != 4 || digits > 3 || digits == 0 || cell[comma - digits] == '0';
        if (m_example.empty())
            m_example = fmt::format("Line {}: in '{}'", line, cell);
    }

    Result<> check() const {
        if (!m_example.empty() && (m_sawPoint || !m_isSurelyDecimal))
            return badInput("{}, the comma could mark either decimals or thousands. Save the file with decimal points "
                            "and without thousands separators.",
                            m_example);
        return {};
    }

private:
    std::string m_example;
    bool m_sawPoint = false;
    bool m_isSurelyDecimal = false;
};

class TableReader {
public:
    TableReader(char separator, const Line& last) : m_separator(separator) {
        const Cells cells = cellsOf(last.text, separator);
        m_width = cells.size();
        m_margin = size_t(std::ranges::find_if_not(cells, &std::string::empty) - cells.begin());
        while (m_width > m_margin && cells[m_width - 1].empty())
            --m_width;
        m_width -= m_margin;
    }

    Result<> read(const Line& line) {
        Cells cells = cellsOf(line.text, m_separator);
        while (!cells.empty() && cells.back().empty())
            cells.pop_back();
        for (size_t column = 0; column < m_margin && !cells.empty() && cells[0].empty(); ++column)
            cells.erase(cells.begin());
        if (cells.empty() || (m_rows == 0 && isHeading(cells)))
            return {};
        if (m_rows > 0 && line.emptyRowBefore > 0)
            return badInput(
                "Line {} has only commas. That is an empty row to a spreadsheet, and a row of NaNs to pandas. "
                "Delete it, or write nan in its cells.",
                line.emptyRowBefore);
        if (m_rows == 0 && m_separator == ',' && m_width == 2 && m_headerWidth == 1 && !contains(line.text, ".") &&
            !contains(line.text, "\""))
            return badInput("Line {}: '{}' could be two numbers or one with a decimal comma. Give each column a "
                            "header, or use decimal points.",
                            line.number, trimmed(line.text));
        for (size_t column = m_hasIndex ? 1 : 0; column < cells.size(); ++column) {
            const auto number = numberIn(cells[column]);
            if (!number)
                return badInput("Line {}, column {}: {} is not a number.", line.number, column + 1,
                                cells[column].empty() ? "the empty cell" : fmt::format("'{:.40}'", cells[column]));
            m_commas.see(cells[column], line.number);
            m_table.values.push_back(*number);
        }
        if (cells.size() != m_width)
            return badInput("Line {} has {}, but the last line has {}.", line.number, counted(cells.size(), "value"),
                            m_width);
        ++m_rows;
        return {};
    }

    Result<NumberTable> finish() {
        WB_CHECK(m_commas.check());
        if (m_table.values.empty())
            return badInput("It holds no numbers.");
        const uint64_t columns = m_table.values.size() / m_rows;
        m_table.shape = m_rows == 1 || columns == 1 ? Shape{m_table.values.size()} : Shape{m_rows, columns};
        return std::move(m_table);
    }

private:
    // A row of data with a slip in it must not pass for a header.
    bool isHeading(const Cells& cells) {
        if (m_width == 1 && cells.size() == 1 && resemblesValue(cells[0]))
            return false;
        m_hasIndex |=
            cells[0].empty() && cells.size() == m_width && (countNumbers(cells) == 0 || namesColumnsByNumber(cells));
        if (cells[0].empty() ? !m_hasIndex : countNumbers(cells) > 0 && (numberIn(cells[0]) || cells.size() == m_width))
            return false;
        m_headerWidth = cells.size();
        m_table.columnNames.assign(cells.begin() + int(m_hasIndex), cells.end());
        return true;
    }

    static bool resemblesValue(const std::string& cell) {
        const bool startsWithWideDigit = cell >= "０" && cell < "：";
        const auto words = split(cell, ' ');
        return startsWithWideDigit || startsWithSpreadsheetError(cell) ||
               (words.size() == 2 && contains(cell, ".") && (parseLiteral(words[0]) || parseLiteral(words[1])));
    }

    // pandas writes ",0,1,2" above a column of row numbers.
    static bool namesColumnsByNumber(const Cells& cells) {
        for (size_t column = 1; column < cells.size(); ++column)
            if (cells[column] != std::to_string(column - 1))
                return false;
        return true;
    }

    char m_separator;
    size_t m_margin = 0; ///< Empty columns at the left.
    size_t m_width = 0;
    size_t m_headerWidth = 0;
    bool m_hasIndex = false;
    uint64_t m_rows = 0;
    CommaReading m_commas;
    NumberTable m_table;
};
} // namespace

// pandas numbers the columns, and writes every float with a point.
static bool startsWithColumnNumbers(std::span<const Line> lines) {
    const Cells first = cellsOf(lines[0].text, ',');
    for (size_t column = 0; column < first.size(); ++column)
        if (first[column] != std::to_string(column))
            return false;
    return first.size() > 1 && lines.size() > 1 && std::ranges::all_of(lines.subspan(1), [&](const Line& line) {
               return size_t(std::ranges::count(line.text, '.') + std::ranges::count(line.text, 'e')) >= first.size();
           });
}

Result<NumberTable> parseNumberTable(std::string_view text) {
    if (text.find('\0') != std::string_view::npos)
        return badInput("It is UTF-16 or binary. Save it as UTF-8 text.");
    const std::vector<Line> lines = linesWithContent(withoutBom(text));
    if (lines.empty())
        return badInput("It holds no numbers.");
    TableReader reader(separatorOf(lines), lines.back());
    for (const Line& line : std::span(lines).subspan(startsWithColumnNumbers(lines) ? 1 : 0))
        WB_CHECK(reader.read(line));
    return reader.finish();
}

std::string formatCsv(const Buffer& buffer, char separator) {
    const size_t fields = buffer.type.fields.size();
    const uint64_t perRow = fields == 1 && buffer.shape.size() > 1 ? buffer.shape.back() : 1;
    std::string text;
    for (size_t field = 0; fields > 1 && field < fields; ++field)
        text.append(buffer.type.fields[field].name) += field + 1 < fields ? separator : '\n';
    for (uint64_t element = 0, count = buffer.count(); element < count; ++element)
        for (size_t field = 0; field < fields; ++field)
            text.append(buffer.text(element, field)) +=
                field + 1 == fields && (element + 1) % perRow == 0 ? '\n' : separator;
    return text;
}
} // namespace wb
