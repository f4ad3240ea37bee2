#include "app/inspect/ColourScale.h"

#include <QObject>

namespace wb {
namespace {
using Table = std::array<QRgb, 256>;

Table tableThrough(const std::vector<QRgb>& stops) {
    Table table{};
    for (size_t level = 0; level < table.size(); ++level) {
        const double place = double(level) / 255 * double(stops.size() - 1);
        const size_t below = std::min(size_t(place), stops.size() - 2);
        const auto mixed = [&](int (*channel)(QRgb)) {
            return int(std::lround(std::lerp(channel(stops[below]), channel(stops[below + 1]), place - double(below))));
        };
        table[level] = qRgb(mixed(qRed), mixed(qGreen), mixed(qBlue));
    }
    return table;
}

// Hues a golden angle apart, so that neighbours differ, at any distance.
Table categories() {
    Table table{};
    for (size_t level = 0; level < table.size(); ++level)
        table[level] = QColor::fromHsv(int(200 + double(level) * 137.508) % 360, 110 + int(level % 3) * 40,
                                       240 - int(level % 5) * 16)
                           .rgb();
    return table;
}

// Viridis and Inferno are by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0), sampled at nine points.
const Table& tableOf(ColourMap map) {
    static const std::array tables{
        tableThrough({0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}),
        tableThrough({0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4}),
        tableThrough({0x000000, 0xffffff}),
        tableThrough({0x1f4e9e, 0x74a9d8, 0xf5f5f5, 0xef9a78, 0xa81c24}),
        categories(),
    };
    return tables[size_t(map)];
}
} // namespace

QStringList colourMapNames() {
    return {"Viridis", "Inferno", QObject::tr("Grey"), QObject::tr("Blue–red")};
}

QRgb colourOf(Special kind) {
    return kind == Special::Nan        ? qRgb(255, 0, 220)
           : kind == Special::Infinity ? qRgb(0, 235, 255)
                                       : qRgb(150, 125, 100);
}

ColourScale::ColourScale(ColourMap map, double low, double high)
    : m_colours(tableOf(map).data()), m_low(low), m_high(high), m_levelsPerUnit(128 / (high / 2 - low / 2)),
      m_isCyclic(map == ColourMap::Categories) {}
} // namespace wb
