#pragma once
#include "app/common/LatestJob.h"
#include "app/inspect/Plane.h"

#include <QPointF>

namespace wb {
enum class ViewKind { Image, Plot, Table, Histogram };

/// How the user has chosen to look at one buffer. It outlives the run.
struct ViewSettings {
    static constexpr int asColours = -1;

    std::optional<ViewKind> kind;
    std::optional<int> field;
    ColourMap map = ColourMap::Viridis;
    std::optional<double> low;
    std::optional<double> high;
    Shape shape; ///< Another than the buffer's own, if it has the same count.
    uint64_t slice = 0;
    std::optional<uint64_t> selection;
    double zoom = 0; ///< Pixels for each element; 0 fits the whole.
    QPointF centre;
    std::optional<std::pair<double, double>> plotted; ///< The range of elements.
};

/// What the four views share: the buffer on show, its settings, its summary and the selection.
class ViewState : public QObject {
    Q_OBJECT
public:
    void show(const Buffer& buffer, const std::shared_ptr<ViewSettings>& settings);
    /// `reference` must be comparable with the buffer. It is shown beside it, or taken from it.
    void compareWith(const std::optional<Buffer>& reference, bool asDifference);
    /// Shows other numbers, one for each element, in place of the values.
    void overlayWith(const std::optional<Buffer>& numbers, bool areCategories);
    /// Elements of the original, in ascending order.
    void mark(const std::vector<uint64_t>& elements);
    /// What is known of where the selected element came from.
    void setOrigin(const QString& text);
    /// Call after changing settings that decide what is summarized: the field or the shape.
    void reload();

    bool isEmpty() const { return m_series.count() == 0; }
    const Buffer& original() const { return m_original; }
    const Series& series() const { return m_series; }
    const Shape& shape() const { return m_series.buffer.shape; }
    /// The reference, if it is to be shown beside the buffer.
    const std::optional<Series>& beside() const { return m_beside; }
    bool hasOverlay() const { return m_overlay.has_value(); }
    std::vector<uint64_t> marks() const;
    bool isMarked(uint64_t element) const;
    const QString& origin() const { return m_origin; }
    /// Where channels are shown as one pixel, that is several elements of the original.
    uint64_t originalsPerElement() const { return isEmpty() ? 1 : m_original.count() / m_series.count(); }
    ViewSettings& settings() const { return *m_settings; }
    ViewKind kind() const;
    bool showsColours() const;
    uint64_t slices() const;
    Plane plane() const { return Plane::of(shape(), std::min(m_settings->slice, slices() - 1)); }
    /// Null while it is being worked out.
    const Summary* summary() const { return m_summary ? &*m_summary : nullptr; }
    const Summary* besideSummary() const { return m_besideSummary ? &*m_besideSummary : nullptr; }
    /// Of all channels where colours are shown. From a sample until summary() is there.
    const Statistics& statistics() const { return m_statistics; }
    ColourScale scale() const;

    std::optional<uint64_t> selection() const;
    void select(uint64_t element);
    /// Moves the selection by a number of elements, if that stays inside.
    void moveSelection(int64_t distance);
    /// The shown value of an element, in full.
    QString textOf(uint64_t element) const;

signals:
    void changed();
    void selected(uint64_t element);
    void originChanged();

private:
    Buffer m_original;
    std::optional<Buffer> m_reference;
    bool m_showsDifference = false;
    std::optional<Buffer> m_overlay;
    bool m_showsCategories = false;
    std::vector<uint64_t> m_marks;
    QString m_origin;
    std::shared_ptr<ViewSettings> m_settings = std::make_shared<ViewSettings>();
    Series m_series;
    std::optional<Series> m_beside;
    std::optional<Summary> m_summary;
    std::optional<Summary> m_besideSummary;
    Statistics m_statistics;
    LatestJob m_job;
};

/// Whether a buffer is likely a picture in colour.
bool looksColoured(const Buffer& buffer);
/// The range to spread over a scale when the user has set none.
ColourScale automaticScale(const Buffer& buffer, const Statistics& statistics, ColourMap map, bool asColours);
} // namespace wb
