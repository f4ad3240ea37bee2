#include "app/inspect/ViewState.h"

#include "app/common/Strings.h"

namespace wb {
namespace {
constexpr uint64_t mostSummarizedAtOnce = 1 << 17; // quick enough for the window's own thread

struct Summaries {
    Summary own;
    std::optional<Summary> beside;
    Statistics statistics;
};

Summaries summarize(const Series& series, const std::optional<Series>& beside, bool ofAllFields) {
    Summaries all{Summary::of(series), beside ? std::optional(Summary::of(*beside)) : std::nullopt, {}};
    all.statistics = ofAllFields ? statisticsOf(series.buffer) : all.own.statistics;
    return all;
}
} // namespace

bool looksColoured(const Buffer& buffer) {
    return buffer.shape.size() > 1 && buffer.type.isUniform() &&
           (buffer.type.fields.size() == 3 || buffer.type.fields.size() == 4);
}

ColourScale automaticScale(const Buffer& buffer, const Statistics& statistics, ColourMap map, bool asColours) {
    if (asColours && statistics.min >= 0 && statistics.max <= 255)
        return {map, 0, isFloat(buffer.type.fields[0].scalar) && statistics.max <= 1.5 ? 1.0 : 255.0};
    if (statistics.finite == 0)
        return {map, 0, 1};
    const double margin = statistics.min < statistics.max ? 0 : std::max(std::fabs(statistics.min) / 2, 0.5);
    return {map, statistics.min - margin, statistics.max + margin};
}

void ViewState::show(const Buffer& buffer, const std::shared_ptr<ViewSettings>& settings) {
    m_original = buffer;
    m_settings = settings;
    m_reference.reset();
    m_overlay.reset();
    m_marks.clear();
    m_origin.clear();
    reload();
}

void ViewState::overlayWith(const std::optional<Buffer>& numbers, bool areCategories) {
    m_overlay = numbers;
    m_showsCategories = areCategories;
    reload();
}

void ViewState::mark(const std::vector<uint64_t>& elements) {
    m_marks = elements;
    emit changed();
}

std::vector<uint64_t> ViewState::marks() const {
    std::vector<uint64_t> elements = m_marks;
    for (uint64_t& element : elements)
        element /= originalsPerElement();
    return elements;
}

bool ViewState::isMarked(uint64_t element) const {
    const auto next = std::ranges::lower_bound(m_marks, element * originalsPerElement());
    return next != m_marks.end() && *next / originalsPerElement() == element;
}

void ViewState::setOrigin(const QString& text) {
    m_origin = text;
    emit originChanged();
}

void ViewState::compareWith(const std::optional<Buffer>& reference, bool asDifference) {
    m_reference = reference;
    m_showsDifference = asDifference;
    reload();
}

void ViewState::reload() {
    const auto reshaped = [&](Buffer buffer) {
        buffer.shape = !m_settings->shape.empty() && countOf(m_settings->shape) == m_original.count()
                           ? m_settings->shape
                           : m_original.shape;
        return withChannelsAsFields(buffer);
    };
    m_series = {reshaped(m_overlay.value_or(m_original))};
    m_series.field =
        std::min(size_t(std::max(m_settings->field.value_or(0), 0)), m_series.buffer.type.fields.size() - 1);
    m_beside.reset();
    if (m_reference && !m_overlay && m_showsDifference)
        m_series.minus = reshaped(*m_reference);
    else if (m_reference && !m_overlay)
        m_beside = {reshaped(*m_reference), m_series.field};

    const auto adopt = [this](Summaries all) {
        m_summary = std::move(all.own);
        m_besideSummary = std::move(all.beside);
        m_statistics = all.statistics;
        emit changed();
    };
    const auto work = [series = m_series, beside = m_beside, ofAllFields = showsColours()](const std::stop_token&) {
        return summarize(series, beside, ofAllFields);
    };
    m_job.stop();
    if (m_series.count() <= mostSummarizedAtOnce)
        return adopt(work({}));
    m_summary.reset();
    m_besideSummary.reset();
    m_statistics = sampledStatistics(m_series);
    m_job.start(work, adopt);
    emit changed();
}

ViewKind ViewState::kind() const {
    const bool isPicture = shape().size() > 1 && plane().width >= 8 && plane().height >= 8;
    const bool isRecords = !m_series.buffer.type.isUniform();
    return m_settings->kind.value_or(m_series.count() <= 16 || isRecords         ? ViewKind::Table
                                     : isPicture                                 ? ViewKind::Image
                                     : shape().size() > 1 && plane().width <= 16 ? ViewKind::Table
                                                                                 : ViewKind::Plot);
}

bool ViewState::showsColours() const {
    const size_t fields = m_series.buffer.type.fields.size();
    return !m_series.minus && !m_overlay &&
           (m_settings->field ? m_settings->field == ViewSettings::asColours && fields >= 3
                              : looksColoured(m_series.buffer));
}

uint64_t ViewState::slices() const {
    return shape().size() > 2 ? std::max<uint64_t>(countOf({shape().begin(), shape().end() - 2}), 1) : 1;
}

ColourScale ViewState::scale() const {
    Statistics range = m_statistics;
    if (m_besideSummary)
        range.add(m_besideSummary->statistics);
    if (m_series.minus) // no difference is the middle of the scale
        range.min = -(range.max = std::max({-range.min, range.max, 0.0}));
    if (m_overlay)
        return automaticScale(m_series.buffer, range, m_showsCategories ? ColourMap::Categories : m_settings->map,
                              false);
    const ColourMap map = m_series.minus ? ColourMap::BlueRed : m_settings->map;
    const ColourScale automatic = automaticScale(m_series.buffer, range, map, showsColours());
    const double low = m_settings->low.value_or(automatic.low());
    const double high = m_settings->high.value_or(automatic.high());
    return low < high ? ColourScale(map, low, high) : automatic;
}

std::optional<uint64_t> ViewState::selection() const {
    return m_settings->selection < m_series.count() ? m_settings->selection : std::nullopt;
}

void ViewState::select(uint64_t element) {
    if (element >= m_series.count())
        return;
    m_settings->selection = element;
    m_origin.clear();
    m_settings->slice = slices() > 1 ? element / (plane().width * plane().height) : 0;
    emit selected(element);
}

void ViewState::moveSelection(int64_t distance) {
    select(selection() ? selection().value() + uint64_t(distance) : 0);
}

QString ViewState::textOf(uint64_t element) const {
    if (!m_series.buffer.isWritten(element))
        return tr("unwritten");
    return m_series.minus ? QString::number(m_series.at(element), 'g', 6)
                          : qt(m_series.buffer.text(element, m_series.field));
}
} // namespace wb
