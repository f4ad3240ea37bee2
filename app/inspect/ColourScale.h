#pragma once
#include "core/buffer/Summary.h"

#include <QColor>
#include <QStringList>

namespace wb {
enum class ColourMap { Viridis, Inferno, Grey, BlueRed };
QStringList colourMapNames();

/// The colours of values that are no finite numbers. No map has them.
QRgb colourOf(Special kind);

/// Turns values into colours.
class ColourScale {
public:
    ColourScale(ColourMap map, double low, double high);

    double low() const { return m_low; }
    double high() const { return m_high; }
    /// From 0 to 255.
    int levelOf(double value) const {
        const double level = (value - m_low) * m_levelsPerUnit;
        return level > 0 ? int(level < 255 ? level : 255) : 0;
    }
    QRgb ofLevel(int level) const { return m_colours[level]; }
    QRgb of(double value) const {
        if (std::isfinite(value)) [[likely]]
            return m_colours[levelOf(value)];
        return colourOf(isUnwritten(value) ? Special::Unwritten : std::isnan(value) ? Special::Nan : Special::Infinity);
    }

private:
    const QRgb* m_colours;
    double m_low;
    double m_high;
    double m_levelsPerUnit;
};
} // namespace wb
