#pragma once
#include "core/buffer/Summary.h"

#include <QColor>
#include <QStringList>

namespace wb {
/// The last is for whole numbers that name things, and is not among the user's choices.
enum class ColourMap { Viridis, Inferno, Grey, BlueRed, Categories };
/// For elements that the followed thread has read.
constexpr QRgb markColour = qRgb(255, 70, 60);
QStringList colourMapNames();

/// The colours of values that are no finite numbers. No map has them.
QRgb colourOf(Special kind);

/// Turns values into colours.
class ColourScale {
public:
    ColourScale(ColourMap map, double low, double high);

    double low() const { return m_low; }
    double high() const { return m_high; }
    bool isCyclic() const { return m_isCyclic; }
    /// From 0 to 255.
    int levelOf(double value) const {
        const double level = (value - m_low) * m_levelsPerUnit;
        return level > 0 ? int(level < 255 ? level : 255) : 0;
    }
    QRgb ofLevel(int level) const { return m_colours[level]; }
    QRgb of(double value) const {
        if (std::isfinite(value)) [[likely]]
            return m_colours[m_isCyclic ? int(uint64_t(value) % 256) : levelOf(value)];
        return colourOf(isUnwritten(value) ? Special::Unwritten : std::isnan(value) ? Special::Nan : Special::Infinity);
    }

private:
    const QRgb* m_colours;
    double m_low;
    double m_high;
    double m_levelsPerUnit;
    bool m_isCyclic;
};
} // namespace wb
